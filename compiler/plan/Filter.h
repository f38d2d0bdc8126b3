// The half of the applicability filter that looks at the code (Algorithm 1 of
// Nesterenko et al., PMAM 2022).
#ifndef STENCILC_PLAN_FILTER_H
#define STENCILC_PLAN_FILTER_H

#include "plan/Findings.h"

namespace stencilc::plan {

/// The reduction of the convergence look-ahead, if the loop can have one.
std::optional<int> lookAheadReduction(const ir::Region &R,
                                      const Findings &Analyses);

/// All that in the loop's control rules out every tiling in time.
std::vector<ir::RejectReason> obstaclesToTimeTiles(const Plan &P);
/// The first of those, if there is any.
std::optional<ir::NotApplicable> whyNoTimeTiles(const Plan &P);

/// Whether tiles may have to compute reductions.
bool tilesReduce(const Plan &P);

/// Whether the stage is more than an edge or a list of points.
bool isSweep(const ir::Region &R, const ir::Stage &S);

/// Whether the runtime may tile the stages as a loop chain, which needs no
/// hyperplanes: see runtime/chain/Schedule.h.
bool allowsChains(const Plan &P);

/// Records in the plan which strategies apply, and why the others do not.
void filterStrategies(Plan &P, Findings &Analyses, const ir::PassDumps &Dumps);

} // namespace stencilc::plan

#endif
