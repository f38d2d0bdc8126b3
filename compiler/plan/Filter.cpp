#include "plan/Filter.h"

#include "analysis/Demand.h"
#include "analysis/Reductions.h"
#include "analysis/RunAhead.h"
#include "ir/Affine.h"
#include "ir/Obstacles.h"
#include "ir/Text.h"
#include "plan/Descriptor.h"

namespace stencilc::plan {

using namespace ir;

static Location firstReductionIn(const Region &R) {
  for (const Stage &S : R.Stages)
    if (!S.ReductionUpdates.empty())
      return S.Where;
  return R.Where;
}

static RejectReason unsafeRunAhead(const Region &R, const std::string &Cause) {
  return refusal(Obstacle::RunAhead, firstReductionIn(R),
                 "tiles cannot run ahead of the convergence test: " + Cause);
}

/// Why no two steps can run without the user's loop in between.
static std::vector<RejectReason> obstaclesToRunsOfSteps(const Region &R) {
  if (constantOf(R.Steps) == 1)
    return {refusal(Obstacle::OneStep, R.Where, "the loop has only one step")};
  std::vector<RejectReason> All;
  for (const SyncPoint &P : R.SyncPoints)
    if (constantOf(P.When).value_or(0) != 0)
      All.push_back(refusal(
          Obstacle::EveryStep, P.Where,
          "the loop's own code must run between every two steps: " + P.What));
  if (const CarriedScalar *Late = analysis::findLateInput(R))
    All.push_back(
        refusal(Obstacle::GlobalValue, firstReductionIn(R),
                cat("'", Late->Name, "' needs the whole of the step before")));
  if (analysis::controlReadsPastStop(R))
    All.push_back(unsafeRunAhead(
        R, "the loop's control reads a table, which may end where it stops"));
  return All;
}

static std::optional<NotApplicable>
firstOf(const std::vector<RejectReason> &Obstacles) {
  if (Obstacles.empty())
    return std::nullopt;
  return NotApplicable{Obstacles[0].Cause};
}

std::optional<int> lookAheadReduction(const Region &R,
                                      const Findings &Analyses) {
  const schedule::Hyperplanes &Planes = Analyses.Hyperplanes;
  return Planes.find(schedule::axisNormal(0, 1)) &&
                 Planes.find(schedule::axisNormal(0, -1))
             ? analysis::findLookAheadReduction(R)
             : std::nullopt;
}

std::vector<RejectReason> obstaclesToTimeTiles(const Plan &P) {
  const Region &R = P.Region;
  const Findings &Analyses = *P.Analyses;
  // Such steps' sums are taken in order in any case, so that is no obstacle.
  if (std::vector<RejectReason> All = obstaclesToRunsOfSteps(R); !All.empty())
    return All;
  if (lookAheadReduction(R, Analyses))
    return {};
  if (constantOf(Analyses.Summation.InOrder) == 1) {
    // A tiling that is asked for still takes the stages before the sum.
    if (P.Asked.Forced && P.Asked.Forced->tilesTime() &&
        R.Stages[0].ReductionUpdates.empty())
      return {};
    return {refusal(Obstacle::SumOrder, firstReductionIn(R),
                    "every step needs a sum in the source's order")};
  }
  if (constantOf(analysis::findDemand(R).Tested) == 1)
    if (const auto Unsafe = analysis::whyNoSpeculation(R))
      return {unsafeRunAhead(R, Unsafe->Cause)};
  return {};
}

std::optional<NotApplicable> whyNoTimeTiles(const Plan &P) {
  return firstOf(obstaclesToTimeTiles(P));
}

bool tilesReduce(const Plan &P) {
  const analysis::Demand Asked = analysis::findDemand(P.Region);
  return (constantOf(Asked.Kept) != 0 || constantOf(Asked.Tested) != 0) &&
         !whyNoTimeTiles(P) && !lookAheadReduction(P.Region, *P.Analyses);
}

static bool hasMovingDomain(const Stage &S) {
  return !S.Points && std::ranges::any_of(S.Domain, [](const Range &Along) {
    return Along.Lo.PerStep || Along.Hi.PerStep;
  });
}

bool isSweep(const Region &R, const Stage &S) {
  return !S.Points &&
         std::none_of(S.Domain.begin(), S.Domain.begin() + R.Axes,
                      [](const Range &Along) {
                        return constantDifference(Along.Hi.Start,
                                                  Along.Lo.Start) == 1;
                      });
}

bool allowsChains(const Plan &P) {
  const Region &R = P.Region;
  if (R.Stages.size() < 2 || !R.Exchanges.empty() ||
      std::ranges::any_of(R.Stages, hasMovingDomain))
    return false;
  const auto Sweeps = std::ranges::count_if(
      R.Stages, [&](const Stage &S) { return isSweep(R, S); });
  return Sweeps > 1 || (Sweeps == 1 && !whyNoTimeTiles(P) &&
                        !analysis::stopCondition(R) && !R.HostUsesReductions);
}

static Result<analysis::LinearForm>
formToSkip(const Region &R, const Options &Asked, const PassDumps &Dumps) {
  if (Asked.Exact)
    return NotApplicable{
        "skipped steps round differently, which 'exact' forbids"};
  if (!R.Exchanges.empty())
    return NotApplicable{"a rank holds only a slab of the grid"};
  if (Asked.NoFastForward)
    return NotApplicable{"'no-fast-forward' asks for every step"};
  if (std::optional<NotApplicable> Single = firstOf(obstaclesToRunsOfSteps(R)))
    return *Single;
  for (const CarriedScalar &C : R.Carried)
    if (C.Next->Variation & WithReduced)
      return NotApplicable{
          cat("'", C.Name, "' needs the whole of the step before")};
  const analysis::Demand Needed = analysis::findDemand(R);
  if (R.HostUsesReductions &&
      (constantOf(Needed.Kept) == 1 || constantOf(Needed.Tested) == 1))
    return NotApplicable{"the loop's own code uses a value from every step"};
  return passes::findLinearForm(R, Asked.Steady, Dumps);
}

/// Puts a tiling's reason into words.
static NotApplicable spellOut(const tiling::NotApplicable &Reason,
                              const schedule::Hyperplanes &Planes) {
  if (const auto *Text = std::get_if<const char *>(&Reason))
    return {*Text};
  if (const auto *Periodic = std::get_if<tiling::PeriodicAxis>(&Reason))
    return {cat("axis ", Periodic->Axis, " wraps round")};
  const tiling::Normal &Wanted =
      std::get<tiling::MissingHyperplane>(Reason).Wanted;
  NotApplicable Why = *Planes.whyNot(Wanted);
  if (std::ranges::count(Wanted, 0) == ir::MaxAxes - 1)
    Why.Cause =
        cat("along axis ",
            std::ranges::find_if(Wanted, std::identity()) - Wanted.begin(),
            ", ", Why.Cause);
  return Why;
}

static void filterTilings(Plan &P, Findings &Analyses, const PassDumps &Dumps) {
  const std::optional<NotApplicable> Untiled = whyNoTimeTiles(P);
  const std::vector<stencilc_hyperplane> Legal =
      describeHyperplanes(Analyses.Hyperplanes.Legal);
  std::array<bool, ir::MaxAxes> Periodic{};
  for (int Axis = 0; Axis < P.Region.Axes; ++Axis)
    Periodic[Axis] = Analyses.Dependences.Periodic[Axis].has_value();
  const tiling::HyperplaneSet Planes(P.Region.Axes, Legal, Periodic);
  for (const tiling::Strategy *Each : tiling::strategies()) {
    if (!Each->tilesTime())
      continue;
    if (Each == &tiling::Rect && allowsChains(P)) {
      P.Applicable.push_back({Each, {}});
      continue;
    }
    P.Applicable.push_back({Each, Untiled});
    if (const tiling::WhyNot Reason = Each->Check(Planes); Reason && !Untiled)
      P.Applicable.back().Excluded = spellOut(*Reason, Analyses.Hyperplanes);
    if (!Each->Packs || P.Applicable.back().Excluded)
      continue;
    if (Result<Packing> Packed = planPacking(P, Dumps); Packed.index() == 0)
      Analyses.Packed = std::get<Packing>(std::move(Packed));
    else
      P.Applicable.back().Excluded = std::get<NotApplicable>(Packed);
  }
}

void filterStrategies(Plan &P, Findings &Analyses, const PassDumps &Dumps) {
  const Region &R = P.Region;
  P.Applicable = {{&tiling::Sweep, {}}};
  filterTilings(P, Analyses, Dumps);

  const Result<analysis::LinearForm> Linear = formToSkip(R, P.Asked, Dumps);
  const auto *Form = std::get_if<analysis::LinearForm>(&Linear);
  for (const auto &[Method, Test] :
       {std::pair{&tiling::Fft, &analysis::whyNotFft},
        {&tiling::Chebyshev, &analysis::whyNotChebyshev}}) {
    P.Applicable.push_back(
        {Method, Form ? Test(*Form) : std::get<NotApplicable>(Linear)});
    if (!P.Applicable.back().Excluded)
      Analyses.Linear = *Form;
  }
}

} // namespace stencilc::plan
