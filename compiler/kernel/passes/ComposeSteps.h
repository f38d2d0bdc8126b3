// Several steps in registers.
#ifndef STENCILC_KERNEL_PASSES_COMPOSESTEPS_H
#define STENCILC_KERNEL_PASSES_COMPOSESTEPS_H

#include "kernel/Function.h"

namespace stencilc::kernel {

/// Puts the step before in place of each load from the evolving array.
/// `slideWindows` then computes each of those values once, and none is stored.
///
///      v[x] = f(u[x-1], u[x+1]);
///   => v[x] = f(f(u[x-2], u[x]), f(u[x], u[x+2]));
void composeSteps(Function &F);

} // namespace stencilc::kernel

#endif
