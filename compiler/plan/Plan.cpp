#include "plan/Plan.h"

#include "ir/Text.h"
#include "plan/Economy.h"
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

/// Why the descriptor's tables cannot hold the region, if they cannot.
static std::optional<NotApplicable> whyNoDescriptor(const Region &R) {
  // These sets are the bits of one word.
  constexpr int MostInSet = 64;
  if (std::ranges::count_if(R.Stages, [](const Stage &S) {
        return S.Points.has_value();
      }) > MostInSet)
    return NotApplicable{
        cat("a step has more than ", MostInSet, " loops over lists of points")};
  if (!R.Exchanges.empty() && R.Stages.size() > MostInSet)
    return NotApplicable{cat("a step that exchanges halos has more than ",
                             MostInSet, " stages")};
  if (R.Reductions.size() > STENCILC_MAX_REDUCTIONS)
    return NotApplicable{
        cat("a step has more than ", STENCILC_MAX_REDUCTIONS, " reductions")};
  return std::nullopt;
}

Result<Plan> makePlan(Region R, const Options &Asked, const PassDumps &Dumps) {
  if (std::optional<NotApplicable> Why = whyNoDescriptor(R))
    return *Why;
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
                    Analyses->Stages[Stage], Asked));
  economize(R, Analyses->Stages, Analyses->Shapes);
  Analyses->FusedLoops = fuseLoops(Analyses->Divisions.Inverted,
                                   Analyses->Stages, Analyses->Shapes);

  Plan P{R, Asked, analysis::findProperties(R), {}, Analyses};
  filterStrategies(P, *Analyses, Dumps);
  return P;
}

} // namespace stencilc::plan
