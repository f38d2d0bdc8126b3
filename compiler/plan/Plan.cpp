#include "plan/Plan.h"

#include "analysis/Exceptions.h"
#include "analysis/Folds.h"
#include "ir/Text.h"
#include "plan/Findings.h"
#include "stencilc/region.h"

#include <algorithm>

namespace stencilc::plan {

using namespace ir;

const std::optional<Obstacle> &Plan::obstacleTo(Strategy S) const {
  static const std::optional<Obstacle> None;
  const auto Found = std::ranges::find(Verdicts, S, &Verdict::Subject);
  return Found == Verdicts.end() ? None : Found->Excluded;
}

/// Why no two steps can run without the user's loop in between.
static std::optional<Obstacle> singleStepObstacle(const Region &R) {
  if (constantOf(R.Steps) == 1)
    return Obstacle{"the steps must run one at a time"};
  for (const Pause &P : R.Pauses)
    if (constantOf(P.When).value_or(0) != 0)
      return Obstacle{cat(P.What, " at line ", P.Where.Line,
                          " comes between every two steps")};
  for (const CarriedScalar &C : R.Carried)
    if (C.Next->Variation & WithReduced)
      return Obstacle{cat("'", C.Name, "' needs the whole of the step before")};
  if (analysis::controlWaits(R))
    return Obstacle{"the loop's control reads a table, which may end where a "
                    "reduction stops the loop"};
  return std::nullopt;
}

static std::optional<Obstacle> timeTileObstacle(const Region &R,
                                                const schedule::Faces &F) {
  if (std::optional<Obstacle> Single = singleStepObstacle(R))
    return Single;
  if (analysis::stopCondition(R) &&
      (!analysis::findWitness(R) ||
       !std::holds_alternative<schedule::Face>(F.Rising[0]) ||
       !std::holds_alternative<schedule::Face>(F.Falling[0])))
    return Obstacle{"only the whole of a step can tell whether the loop stops"};
  return std::nullopt;
}

static Result<analysis::LinearForm> formToSkip(const Region &R,
                                               const Options &Asked) {
  if (Asked.Exact)
    return Obstacle{"skipped steps round differently, which 'exact' forbids"};
  if (!R.Exchanges.empty())
    return Obstacle{"a rank holds only a slab of the grid"};
  if (Asked.NoFastForward)
    return Obstacle{"'no-fast-forward' asks for every step"};
  if (std::optional<Obstacle> Single = singleStepObstacle(R))
    return *Single;
  return analysis::extractLinearForm(R, Asked.Steady);
}

Result<Plan> makePlan(Region R, const Options &Asked) {
  if (R.Stages.size() > STENCILC_MAX_STAGES)
    return Obstacle{
        cat("a step has more than ", STENCILC_MAX_STAGES, " sweeps")};
  if (R.Reductions.size() > STENCILC_MAX_REDUCTIONS)
    return Obstacle{
        cat("a step has more than ", STENCILC_MAX_REDUCTIONS, " reductions")};
  Result<Sums> Summation = planSums(R, Asked);
  if (const auto *Why = std::get_if<Obstacle>(&Summation))
    return *Why;
  Result<analysis::Dependences> Ordered = analysis::findDependences(R);
  if (const auto *Why = std::get_if<Obstacle>(&Ordered))
    return *Why;

  const auto Found = std::make_shared<Findings>();
  Found->Dependences = std::get<analysis::Dependences>(std::move(Ordered));
  Found->Divisions = analysis::invertDivisions(R, Asked.relaxesArithmetic());
  Found->Summation = std::get<Sums>(std::move(Summation));
  Found->Faces = schedule::findFaces(R, Found->Dependences);
  for (size_t Stage = 0; Stage < R.Stages.size(); ++Stage) {
    Found->Stages.push_back(
        analysis::findParallelism(R, Found->Dependences, Stage));
    Found->Shapes.push_back(chooseShape(R,
                                        Found->Divisions.Inverted.Stages[Stage],
                                        Found->Stages.back(), !Asked.FastMath));
  }

  Plan P{R, Asked, analysis::findProperties(R), {{Strategy::Sweep, {}}}, Found};
  const std::optional<Obstacle> Untiled = timeTileObstacle(R, Found->Faces);
  for (const auto &[Tiling, Test] :
       {std::pair{Strategy::Rect, &schedule::rectObstacle},
        {Strategy::PartialDiamond, &schedule::partialDiamondObstacle},
        {Strategy::Diamond, &schedule::diamondObstacle},
        {Strategy::Mwd, &schedule::mwdObstacle},
        {Strategy::Nonconvex, &schedule::nonconvexObstacle}})
    P.Verdicts.push_back({Tiling, Untiled ? Untiled : Test(Found->Faces)});

  const Result<analysis::LinearForm> Linear = formToSkip(R, Asked);
  const auto *Form = std::get_if<analysis::LinearForm>(&Linear);
  for (const auto &[Method, Test] :
       {std::pair{Strategy::Fft, &analysis::fftObstacle},
        {Strategy::Chebyshev, &analysis::chebyshevObstacle}}) {
    P.Verdicts.push_back(
        {Method, Form ? Test(*Form) : std::get<Obstacle>(Linear)});
    if (!P.Verdicts.back().Excluded)
      Found->Linear = *Form;
  }
  return P;
}

} // namespace stencilc::plan
