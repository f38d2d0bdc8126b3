#include "plan/Outcome.h"

#include "ir/Obstacles.h"
#include "plan/Filter.h"
#include "tiling/Strategy.h"

namespace stencilc::plan {

/// The obstacle of a region whose dependences allow no tile across steps.
static std::optional<ir::RejectReason> distantDependence(const Plan &P) {
  const Findings &Analyses = *P.Analyses;
  const std::vector<analysis::Dependence> &All = Analyses.Dependences.All;
  const auto Solve =
      std::ranges::find_if(All, &analysis::Dependence::isCarried);
  // A loop chain needs no hyperplanes, but a new one starts at each solve.
  if (!Analyses.Hyperplanes.Legal.empty() ||
      (allowsChains(P) && Solve == All.end()))
    return std::nullopt;
  return refusal(
      ir::Obstacle::DistantDependence,
      Solve == All.end() ? P.Region.Where : P.Region.Stages[Solve->To].Where,
      Solve == All.end()
          ? Analyses.Hyperplanes.whyNot(schedule::axisNormal(0, 1))->Cause
          : "this sweep carries values across the whole grid within a step");
}

std::optional<ir::NotApplicable> whyNotSkipped(const Plan &P) {
  const Options &Asked = P.Asked;
  if (!P.Analyses->Linear)
    return P.whyNot(tiling::Fft);
  if (Asked.Forced && !Asked.Forced->skipsSteps())
    return ir::NotApplicable{"another strategy is asked for"};
  if (Asked.Relaxed || Asked.Steady || Asked.Forced)
    return std::nullopt;
  auto Why = analysis::whyStopCouldMove(P.Region, *P.Analyses->Linear);
  if (Why)
    Why->Cause += "; 'relaxed' would skip them";
  return Why;
}

bool linksFftw(const Plan &P) { return P.Analyses->Linear.has_value(); }

Assessment assess(const Plan &P) {
  const ir::Region &R = P.Region;
  Assessment Result{.MaySkip = !whyNotSkipped(P),
                    .Obstacles = obstaclesToTimeTiles(P)};
  Result.Sweeps = static_cast<int>(std::ranges::count_if(
      R.Stages, [&](const ir::Stage &S) { return isSweep(R, S); }));
  if (ir::constantOf(R.Steps) != 1)
    if (const auto Distant = distantDependence(P))
      Result.Obstacles.push_back(*Distant);
  const bool AsksForSweeps = P.Asked.Forced == &tiling::Sweep;
  if (AsksForSweeps || (!P.Asked.Tile.empty() && P.Asked.Tile[0] == 1))
    Result.Obstacles.clear();
  else if (Result.Obstacles.empty())
    Result.Computed = Outcome::Tiled;
  if (Result.Computed == Outcome::Swept && !AsksForSweeps && allowsChains(P) &&
      Result.Sweeps > 1)
    Result.Computed = Outcome::TiledWithinStep;
  return Result;
}

} // namespace stencilc::plan
