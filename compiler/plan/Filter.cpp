#include "plan/Filter.h"

#include "analysis/Reductions.h"
#include "analysis/RunAhead.h"
#include "ir/Text.h"
#include "schedule/Tilings.h"

namespace stencilc::plan {

using namespace ir;

/// Why no two steps can run without the user's loop in between.
static std::optional<NotApplicable> singleStepObstacle(const Region &R) {
  if (constantOf(R.Steps) == 1)
    return NotApplicable{"the steps must run one at a time"};
  for (const SyncPoint &P : R.SyncPoints)
    if (constantOf(P.When).value_or(0) != 0)
      return NotApplicable{cat(P.What, " at line ", P.Where.Line,
                               " comes between every two steps")};
  for (const CarriedScalar &C : R.Carried)
    if (C.Next->Variation & WithReduced)
      return NotApplicable{
          cat("'", C.Name, "' needs the whole of the step before")};
  if (analysis::controlWaits(R))
    return NotApplicable{
        "the loop's control reads a table, which may end where a "
        "reduction stops the loop"};
  return std::nullopt;
}

std::optional<NotApplicable>
whyNoTimeTiles(const Region &R, const schedule::Hyperplanes &Planes) {
  if (std::optional<NotApplicable> Single = singleStepObstacle(R))
    return Single;
  if (analysis::stopCondition(R) && (!analysis::findLookAheadReduction(R) ||
                                     !Planes.find(schedule::axisNormal(0, 1)) ||
                                     !Planes.find(schedule::axisNormal(0, -1))))
    return NotApplicable{
        "only the whole of a step can tell whether the loop stops"};
  return std::nullopt;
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
  if (std::optional<NotApplicable> Single = singleStepObstacle(R))
    return *Single;
  return passes::findLinearForm(R, Asked.Steady, Dumps);
}

void filterStrategies(Plan &P, Findings &Found, const PassDumps &Dumps) {
  const Region &R = P.Region;
  const schedule::Faces Faces{R.Axes, Found.Dependences, Found.Hyperplanes};
  const std::optional<NotApplicable> Untiled =
      whyNoTimeTiles(R, Found.Hyperplanes);
  for (const auto &[Tiling, Test] :
       {std::pair{Strategy::Rect, &schedule::rectObstacle},
        {Strategy::PartialDiamond, &schedule::partialDiamondObstacle},
        {Strategy::Diamond, &schedule::diamondObstacle},
        {Strategy::Mwd, &schedule::mwdObstacle},
        {Strategy::Nonconvex, &schedule::nonconvexObstacle}})
    P.Applicable.push_back({Tiling, Untiled ? Untiled : Test(Faces)});

  const Result<analysis::LinearForm> Linear = formToSkip(R, P.Asked, Dumps);
  const auto *Form = std::get_if<analysis::LinearForm>(&Linear);
  for (const auto &[Method, Test] :
       {std::pair{Strategy::Fft, &analysis::whyNotFft},
        {Strategy::Chebyshev, &analysis::whyNotChebyshev}}) {
    P.Applicable.push_back(
        {Method, Form ? Test(*Form) : std::get<NotApplicable>(Linear)});
    if (!P.Applicable.back().Excluded)
      Found.Linear = *Form;
  }
}

} // namespace stencilc::plan
