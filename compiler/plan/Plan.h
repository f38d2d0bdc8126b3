// A plan: a region with the results of its analyses, and the strategies that
// apply to it (Algorithm 1 of Nesterenko et al., PMAM 2022).
#ifndef STENCILC_PLAN_PLAN_H
#define STENCILC_PLAN_PLAN_H

#include "analysis/Properties.h"
#include "ir/PassDumps.h"
#include "ir/Region.h"
#include "plan/Options.h"

#include <memory>

namespace stencilc::plan {

struct Applicability {
  const tiling::Strategy *Subject = nullptr;
  std::optional<ir::NotApplicable> Excluded; ///< Unset if the strategy applies.
};

/// What the analyses found, for the code generators: see plan/Findings.h.
struct Findings;

struct Plan {
  ir::Region Region;
  Options Asked;
  analysis::Properties Traits;
  std::vector<Applicability> Applicable; ///< For each strategy but `original`.
  std::shared_ptr<const Findings> Analyses;

  const std::optional<ir::NotApplicable> &
  whyNot(const tiling::Strategy &S) const;
};

/// Runs the region passes, and rules out the strategies that the code does not
/// allow. Those that the hardware does not suit are ruled out where the program
/// runs. Fails only past a limit of the analysis. The caller reports a forced
/// strategy that does not apply.
ir::Result<Plan> makePlan(ir::Region R, const Options &Asked,
                          const ir::PassDumps &Dumps = {});

} // namespace stencilc::plan

#endif
