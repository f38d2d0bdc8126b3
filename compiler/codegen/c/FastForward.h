// The function through which a region skips steps.
#ifndef STENCILC_CODEGEN_C_FASTFORWARD_H
#define STENCILC_CODEGEN_C_FASTFORWARD_H

#include "analysis/LinearForm.h"

namespace stencilc::codegen {

class Writer;

/// Defines `static long long Name(struct stencilc_skip *)`, and helpers whose
/// names start with `Name`. They need <stencilc/spectral.h>. If `Relaxed`, a
/// jump need only keep the bound on the largest value.
void emitSkipper(Writer &Out, const ir::Region &R,
                 const analysis::LinearForm &Form, const std::string &Name,
                 bool Relaxed = false);

} // namespace stencilc::codegen

#endif
