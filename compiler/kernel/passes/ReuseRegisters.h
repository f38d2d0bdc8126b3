// Neighbours along a row, from registers.
#ifndef STENCILC_KERNEL_PASSES_REUSEREGISTERS_H
#define STENCILC_KERNEL_PASSES_REUSEREGISTERS_H

#include "kernel/Function.h"

namespace stencilc::kernel {

/// Keeps a sliding window of a row in registers, and takes the neighbours from
/// shuffles of it. Most loads of them would cross cache lines.
///
///   for (x ...; x += lanes)         for (x ...; x += lanes) {
///     v[x] = u[x-1] + u[x+1];  =>     ahead = u[x + lanes];
///                                     v[x] = shuffle(behind, at, lanes - 1) +
///                                            shuffle(at, ahead, 1);
///                                     behind = at, at = ahead;
///                                   }
void reuseRegisters(Function &F);

} // namespace stencilc::kernel

#endif
