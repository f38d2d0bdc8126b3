// The loads that need no mask and no branch.
#ifndef STENCILC_KERNEL_PASSES_MARKSAFELOADS_H
#define STENCILC_KERNEL_PASSES_MARKSAFELOADS_H

#include "kernel/Function.h"

#include <unordered_set>

namespace stencilc::kernel {

/// Marks an element as Safe if it lies between two that its point touches in
/// any case, since it then exists.
///
///   u[x-1] + u[x+1] + (c[x] ? u[x] + u[x+2] : 0)
///
/// Here all but u[x+2] are Safe.
void markSafeLoads(Function &F);

/// The elements that `markSafeLoads` marks, for one point with these
/// coordinates.
std::unordered_set<Expr> safeElementsOf(const Function &F,
                                        const std::vector<Expr> &Counters,
                                        const Point &Work);

} // namespace stencilc::kernel

#endif
