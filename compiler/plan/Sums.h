// The order in which each sum of reals is taken.
//
// Any order serves, unless the sum decides on which step the loop stops. Such a
// sum is taken in any order, with a bound on what the order can change; if the
// loop might stop for a value within that bound, the sum is taken again in the
// source's order. Where that cannot be done it always has the source's order.
#ifndef STENCILC_PLAN_SUMS_H
#define STENCILC_PLAN_SUMS_H

#include "ir/Region.h"
#include "plan/Options.h"

namespace stencilc::plan {

struct Sum {
  enum class Order { Any, Checked, Source };
  Order Taken = Order::Any;
  /// If it is Checked: the reduction that sums the magnitudes of its terms,
  /// which is itself if none is negative, and the most terms that a point has.
  int Magnitude = 0, Terms = 0;
};

struct Sums {
  std::vector<Sum> Each; ///< For each reduction.
  /// The stages [FirstStage, EndStage) run again to take the Checked sums.
  int FirstStage = 0, EndStage = 0;
  /// No kernel has the source's order, so the user's own loop runs a step that
  /// is in doubt, and the step after which the user's code tests a sum.
  bool DoubtRunsAsWritten = false, LastRunsAsWritten = false;
};

/// Appends to `R` the sums of magnitudes that the bounds need. Fails if the
/// source's order is needed and cannot be had.
ir::Result<Sums> planSums(ir::Region &R, const Options &Asked);

} // namespace stencilc::plan

#endif
