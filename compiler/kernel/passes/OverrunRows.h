// Rows without code for their ends.
#ifndef STENCILC_KERNEL_PASSES_OVERRUNROWS_H
#define STENCILC_KERNEL_PASSES_OVERRUNROWS_H

#include "kernel/Function.h"

namespace stencilc::kernel {

/// In an overrunning kernel, replaces each Overlapping loop by the aligned
/// vectors that cover the row. Their lanes beyond it load and compute like the
/// others, and only the stores are masked.
///
///      lo                        hi
///   |..--|-----|-----|-----|-----|-....|
void overrunRows(Function &F);

} // namespace stencilc::kernel

#endif
