// Values that pass from one stage of a fused loop to the next in registers.
#ifndef STENCILC_KERNEL_PASSES_FORWARDSTORES_H
#define STENCILC_KERNEL_PASSES_FORWARDSTORES_H

#include "kernel/Function.h"

namespace stencilc::kernel {

/// A load that straddles two recent stores must wait until both are in the
/// cache. So a stage takes such a vector from the two that were stored:
///
///   h[x] = ...;                   =>   h[x] = h_new = ...;
///   e[x] += h[x] - h[x-1];             e[x] += h_new - join(h_behind, h_new);
///                                      h_behind = h_new;
void forwardStores(Function &F);

} // namespace stencilc::kernel

#endif
