// Several rows in one loop.
#ifndef STENCILC_KERNEL_PASSES_UNROLLANDJAM_H
#define STENCILC_KERNEL_PASSES_UNROLLANDJAM_H

#include "kernel/Function.h"

namespace stencilc::kernel {

/// Computes neighbouring rows at one point of the loop, so that they share
/// their loads.
///
///   for (i ...; ++i)                       for (i ...; i += 2)
///     for (x ...)                     =>     for (x ...)
///       v[i][x] = u[i][x] + u[i+1][x];         v[i][x]   = u[i][x] + t,
///                                              v[i+1][x] = t + u[i+2][x];
///
/// With a lag the rows are skewed: each trails the one before by that many
/// columns. That makes the rows of Gauss-Seidel independent chains of
/// operations, which fill the processor's pipelines.
void unrollAndJam(Function &F);

} // namespace stencilc::kernel

#endif
