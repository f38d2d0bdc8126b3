#include "plan/Plan.h"

#include "ir/Text.h"
#include "plan/Filter.h"
#include "stencilc/region.h"

#include <algorithm>

namespace stencilc::plan {

using namespace ir;

const std::optional<NotApplicable> &
Plan::whyNot(const tiling::Strategy &S) const {
  static const std::optional<NotApplicable> None;
  const auto Entry = std::ranges::find(Applicable, &S, &Applicability::Subject);
  return Entry == Applicable.end() ? None : Entry->Excluded;
}

Result<Plan> makePlan(Region R, const Options &Asked, const PassDumps &Dumps) {
  if (R.Stages.size() > STENCILC_MAX_STAGES)
    return NotApplicable{
        cat("a step has more than ", STENCILC_MAX_STAGES, " sweeps")};
  if (R.Reductions.size() > STENCILC_MAX_REDUCTIONS)
    return NotApplicable{
        cat("a step has more than ", STENCILC_MAX_REDUCTIONS, " reductions")};
  Result<passes::Results> Analyzed = passes::runRegionPasses(
      R, {Asked.Exact, Asked.relaxesArithmetic(), Asked.Steady, Asked.Mpi},
      Dumps);
  if (const auto *Why = std::get_if<NotApplicable>(&Analyzed))
    return *Why;

  const auto Analyses = std::make_shared<Findings>(
      Findings{std::get<passes::Results>(std::move(Analyzed))});
  for (size_t Stage = 0; Stage < R.Stages.size(); ++Stage)
    Analyses->Shapes.push_back(
        chooseShape(R, Analyses->Divisions.Inverted.Stages[Stage],
                    Analyses->Stages[Stage], !Asked.FastMath));

  Plan P{R, Asked, analysis::findProperties(R), {}, Analyses};
  filterStrategies(P, *Analyses, Dumps);
  return P;
}

} // namespace stencilc::plan
