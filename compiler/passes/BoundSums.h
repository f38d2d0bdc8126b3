// The order in which each sum of reals is taken.
//
// Any order serves, unless the sum decides on which step the loop stops. Such a
// sum is taken in any order, with a bound on what the order can change; if the
// loop might stop for a value within that bound, the sum is taken again in the
// source's order. Where that cannot be done, a step that runs alone has the
// source's order. Tiles still take any order, since they can be undone.
#ifndef STENCILC_PASSES_BOUNDSUMS_H
#define STENCILC_PASSES_BOUNDSUMS_H

#include "ir/Region.h"
#include "passes/Freedoms.h"

namespace stencilc::passes {

struct Sum {
  enum class Order { Any, Checked, Source };
  Order Taken = Order::Any;
  /// If it has a bound: the reduction that sums the magnitudes of its terms,
  /// which is itself if none is negative, and the most terms that a point has.
  int Magnitude = 0, Terms = 0;
};

struct Sums {
  std::vector<Sum> Each; ///< For each reduction.
  /// The stages [FirstStage, EndStage) run again to take the Checked sums.
  int FirstStage = 0, EndStage = 0;
  /// If the source regroups a sum, no kernel has its order. The user's own loop
  /// then runs a step whose sum is within its bound of the limit, and the last
  /// step before the user's code tests a sum.
  bool DoubtRunsAsWritten = false, LastRunsAsWritten = false;
  /// Holds in the steps that no tile may take, since they need a sum in the
  /// source's order. It is of invariants, Step and Carried.
  ir::Expr InOrder = ir::integer(0, ir::Type::I32);
};

/// Chooses the orders, and appends to `R` the sums that the bounds need:
///
///   s += r[i];            =>   s += r[i];  magnitude += fabs(r[i]);
///   if (s < tol) break;        if (s < tol) break;
///
/// Fails if the source's order is needed and cannot be had.
ir::Result<Sums> boundSums(ir::Region &R, const Freedoms &Allowed);

} // namespace stencilc::passes

#endif
