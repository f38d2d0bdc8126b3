// The innermost loop of a kernel, in whole vectors only.
#ifndef STENCILC_CODEGEN_C_VECTORROW_H
#define STENCILC_CODEGEN_C_VECTORROW_H

#include "codegen/c/PointWork.h"
#include "codegen/c/VectorEmitter.h"

namespace stencilc::codegen {

/// Covers a row that is at least a vector long with aligned vectors, and one at
/// each end that overlaps them. The work has no conditional store and no
/// reduction, and its rows have been hoisted. Up to `MostWindows` rows of
/// arrays take their neighbours from shuffles, not from loads.
void writeOverlappedRow(Writer &Out, const VectorEmitter &Emitter,
                        const ir::Region &R, const PointWork &Work,
                        int WidestSize, size_t MostWindows);

} // namespace stencilc::codegen

#endif
