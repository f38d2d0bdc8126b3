// Index-set splitting along a row.
#ifndef STENCILC_KERNEL_PASSES_PEELEDGES_H
#define STENCILC_KERNEL_PASSES_PEELEDGES_H

#include "kernel/Function.h"

namespace stencilc::kernel {

/// Hands the columns where a boundary condition applies to the fallback, so
/// that the rest of each row has plain subscripts and no tests of its counter.
///
///   for (x = lo; x < hi; ++x)        fallback(lo, max(lo, 1));
///     v[x] = u[clamp(x - 1)];   =>   for (x = max(lo, 1); x < hi; ++x)
///                                      v[x] = u[x - 1];
void peelEdges(Function &F);

} // namespace stencilc::kernel

#endif
