// Common subexpressions, loop-invariant code motion, and branches.
#ifndef STENCILC_KERNEL_PASSES_PLACEVALUES_H
#define STENCILC_KERNEL_PASSES_PLACEVALUES_H

#include "kernel/Function.h"

namespace stencilc::kernel {

/// Decides where each value is computed. What is used twice gets a variable,
/// what no iteration changes moves out of its loops, and a selection whose arms
/// can trap becomes a branch. Points become ordinary statements.
///
///   for (x ...)                          k = a * b;
///     v[x] = u[x] > 0               =>   for (x ...) {
///              ? a * b / u[x]              t = u[x];
///              : a * b;                    if (t > 0) r = k / t; else r = k;
///                                          v[x] = r;
///                                        }
///
/// Nothing that can trap, or raise a floating-point flag, is evaluated unless
/// the source would have evaluated it.
void placeValues(Function &F);

} // namespace stencilc::kernel

#endif
