// Sums that keep the source's order in a kernel with vectors.
#ifndef STENCILC_KERNEL_PASSES_ORDEREDSUMS_H
#define STENCILC_KERNEL_PASSES_ORDEREDSUMS_H

#include "kernel/Function.h"

namespace stencilc::kernel {

struct LaneLoop {
  Block Before; ///< Declares the vectors of terms.
  For After;    ///< Adds their lanes, in order.
  /// For `widen`: the vector that stands for each variable of a term.
  std::unordered_map<Expr, Expr> PerLane;
};

/// Replaces a point's updates of the accumulators by assignments of their
/// terms, which may then be computed in vectors. A product stays with its sum,
/// so that the C compiler fuses the two as it would in the source.
///
///   s = s + (a - b) * c;   =>   t = a - b;  u = c;
///                               for (lane ...) s = s + t[lane] * u[lane];
///
/// No selection in an update may test an accumulator.
LaneLoop splitOrderedSums(Point &Work, const std::vector<Accumulator> &Sums);

} // namespace stencilc::kernel

#endif
