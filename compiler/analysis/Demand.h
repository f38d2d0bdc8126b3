// Which steps need their reductions, and for what. The runtime asks before it
// runs a step, so that tiles compute only the reductions that something reads.
#ifndef STENCILC_ANALYSIS_DEMAND_H
#define STENCILC_ANALYSIS_DEMAND_H

#include "ir/Region.h"

#include <set>

namespace stencilc::analysis {

/// Conditions on a step, of invariants, Step and Carried. Each holds at least
/// in the steps that it describes, and is safe to evaluate for any step.
struct Demand {
  /// A carried scalar or re-executed host code reads the step's reductions.
  ir::Expr Kept = nullptr;
  ir::Expr Tested = nullptr;  ///< The convergence test reads them.
  ir::Expr MayStop = nullptr; ///< That test could hold.
};

/// None of these conditions uses a late value (see RunAhead.h).
Demand findDemand(const ir::Region &R);

/// The condition that evaluating one of `Roots` reads one of these reductions.
/// It may use late carried scalars.
ir::Expr whenReads(const std::vector<ir::Expr> &Roots,
                   const std::set<int> &Reductions);

} // namespace stencilc::analysis

#endif
