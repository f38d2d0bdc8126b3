// A point's work for a vector of points.
#ifndef STENCILC_KERNEL_PASSES_WIDEN_H
#define STENCILC_KERNEL_PASSES_WIDEN_H

#include "kernel/Function.h"

namespace stencilc::kernel {

/// The work of `Work` at `Counter` and the points that follow it, one in each
/// lane. A lane does the source's operations in the source's order, and what is
/// the same in all lanes stays scalar. Loads that depend on the counter must be
/// contiguous. `PerLane` gives the vector that replaces each accumulator.
Point widen(const Point &Work, Expr Counter, int LaneBytes,
            const std::unordered_map<Expr, Expr> &PerLane);

} // namespace stencilc::kernel

#endif
