#include "plan/Plan.h"

#include "ir/Text.h"
#include "plan/Filter.h"
#include "stencilc/region.h"

#include <algorithm>

namespace stencilc::plan {

using namespace ir;

const std::optional<NotApplicable> &Plan::whyNot(Strategy S) const {
  static const std::optional<NotApplicable> None;
  const auto Found = std::ranges::find(Applicable, S, &Applicability::Subject);
  return Found == Applicable.end() ? None : Found->Excluded;
}

Result<Plan> makePlan(Region R, const Options &Asked) {
  if (R.Stages.size() > STENCILC_MAX_STAGES)
    return NotApplicable{
        cat("a step has more than ", STENCILC_MAX_STAGES, " sweeps")};
  if (R.Reductions.size() > STENCILC_MAX_REDUCTIONS)
    return NotApplicable{
        cat("a step has more than ", STENCILC_MAX_REDUCTIONS, " reductions")};
  Result<Sums> Summation = planSums(R, Asked);
  if (const auto *Why = std::get_if<NotApplicable>(&Summation))
    return *Why;
  Result<analysis::Dependences> Ordered = analysis::findDependences(R);
  if (const auto *Why = std::get_if<NotApplicable>(&Ordered))
    return *Why;

  const auto Found = std::make_shared<Findings>();
  Found->Dependences = std::get<analysis::Dependences>(std::move(Ordered));
  Found->Divisions = analysis::invertDivisions(R, Asked.relaxesArithmetic());
  Found->Summation = std::get<Sums>(std::move(Summation));
  Found->Hyperplanes = schedule::findHyperplanes(R, Found->Dependences);
  for (size_t Stage = 0; Stage < R.Stages.size(); ++Stage) {
    Found->Stages.push_back(
        analysis::findParallelism(R, Found->Dependences, Stage));
    Found->Shapes.push_back(chooseShape(R,
                                        Found->Divisions.Inverted.Stages[Stage],
                                        Found->Stages.back(), !Asked.FastMath));
  }

  Plan P{R, Asked, analysis::findProperties(R), {{Strategy::Sweep, {}}}, Found};
  filterStrategies(P, *Found);
  return P;
}

} // namespace stencilc::plan
