// Loops over one colour of a red-black ordering.
#ifndef STENCILC_KERNEL_PASSES_STRIDELOOPS_H
#define STENCILC_KERNEL_PASSES_STRIDELOOPS_H

#include "kernel/Function.h"

namespace stencilc::kernel {

/// Turns a test of a counter's residue into the stride of its loop.
///
///   for (x = lo; x < hi; ++x)   =>   for (x = lo + (-i - lo) mod 2; x < hi;
///     if ((i + x) % 2 == 0)               x += 2)
///       body;                          body;
void strideLoops(Function &F);

} // namespace stencilc::kernel

#endif
