// The change in step t is A^t r, where A is the linear part of the step and r
// the first change. If no row of |A| sums to more than 1, its largest value
// never grows, so the step where it crosses a limit can be searched for.
#include "spectral/Convergence.h"

#include "spectral/Boundary.h"
#include "spectral/Recurrence.h"

#include <utility>

namespace stencilc::spectral {

/// The change of each cell in the first step of a job.
static Grid changeIn(Solver &Call, const Job &Work, Outcome &Ranges) {
  const Problem &P = Call.problem();
  const Recurrence OneStep(P, Call.step(), Work, Ranges);
  OneStep.run(0, 1, Work);
  const Field Before = OneStep.level(0), After = OneStep.level(1);
  Grid Change(P.Extent);
  fillGrid(P.Team, Change, [&](const Segment &S, double *Cells) {
    readSegment(After, S, Cells);
    const auto *Old = reinterpret_cast<const double *>(Before.address(S.Start));
    for (int64_t At = 0; At < S.Length; ++At)
      Cells[At] -= Old[At];
  });
  return Change;
}

Grid changeAfter(Solver &Call, const Job &Work, const Accepted &Result) {
  const Problem &P = Call.problem();
  if (P.PreviousWeight != 0) {
    Grid Change(P.Extent);
    for (int64_t At = 0; At < Change.size(); ++At)
      Change.data()[At] =
          Result.Current.data()[At] - Result.Previous.data()[At];
    return Change;
  }
  DirichletValues Dirichlet(P, Work);
  Job Next = Work;
  Next.Current = Result.Current.view();
  Next.Previous = (Result.Previous ? Result.Previous : Result.Current).view();
  Next.Dirichlet = {Dirichlet.at(Work.Steps)};
  Outcome Ranges;
  return changeIn(Call, Next, Ranges);
}

// Each operation of an update adds a rounding error. Most of that error is
// smooth after a few steps, and then hardly affects the change. The part whose
// sign alternates from step to step counts twice in the change until it decays.
// So it accumulates like a random walk, reduced by averaging over the points
// that it spreads to.
double changeNoise(Solver &Call, double Largest, int64_t Steps) {
  const Problem &P = Call.problem();
  double Accumulated = 1;
  if (P.PreviousWeight == 0) {
    const double Lifetime = oscillationLifetime(Call.step(), Steps + 1.0);
    Accumulated +=
        std::sqrt(Lifetime / pointsAveraged(P, Call.step(), Lifetime));
  }
  const double HalfUlp = Call.job(0).Current.IsFloat
                             ? std::numeric_limits<float>::epsilon() / 2
                             : UnitRoundoff;
  return 2 * std::sqrt(P.GivenOffsets.size() + 1.0) * Accumulated * HalfUlp *
         Largest;
}

/// The change in the first step, and the largest magnitude in the data.
/// Declines unless every later change follows from it by the linear part of the
/// step.
static std::pair<Grid, double> firstChange(Solver &Call) {
  const Problem &P = Call.problem();
  const Operator &Step = Call.step();
  Job Work = Call.job(1);
  // A float loop stalls at a step that exact arithmetic cannot predict.
  if (P.DirichletAt || Work.Current.IsFloat || !isContracting(Step))
    throw Declined{STENCILC_NO_METHOD};
  for (const Point &X : Step.Masked)
    if (Work.Current.get(X) != Work.Previous.get(X))
      throw Declined{STENCILC_NO_METHOD};

  Outcome Ranges;
  const std::vector<Field> Phases = Work.Dirichlet;
  Work.Dirichlet = {Phases[0]};
  Grid Change = changeIn(Call, Work, Ranges);
  for (size_t Phase = 1; Phase < Phases.size(); ++Phase) {
    Work.Dirichlet = {Phases[Phase]};
    const Grid Other = changeIn(Call, Work, Ranges);
    if (!std::equal(Other.data(), Other.data() + Other.size(), Change.data()))
      throw Declined{STENCILC_NO_METHOD};
  }
  return {std::move(Change), Ranges.Data.largest()};
}

namespace {

/// The largest change in one step.
struct Sample {
  int64_t Step;
  double Change, Error;
};

} // namespace

/// The next step to try strictly between `Lo` and `Hi`. The change soon decays
/// exponentially, so the secant of its logarithm is nearly exact.
static int64_t nextGuess(const Sample &A, const Sample &B, double Limit,
                         int64_t Lo, int64_t Hi) {
  const double Root = B.Step + (B.Step - A.Step) * std::log(B.Change / Limit) /
                                   std::log(A.Change / B.Change);
  if (!(Root >= Lo && Root <= Hi))
    return Lo + (Hi - Lo) / 2;
  return std::clamp<int64_t>(std::ceil(Root), Lo + 1, Hi - 1);
}

/// The fewest steps that cost more to compute than a search does, or `Most`.
static int64_t breakEven(Solver &Call, int64_t Most) {
  constexpr double AdvancesPerSearch = 8, AdvancesPerCheck = 3;
  Job Work = Call.job(Most);
  Call.requireWorthwhile(Work, Call.steppingSeconds(Most) / AdvancesPerCheck);
  Work.Dirichlet.clear();
  for (Work.Steps = 64; Work.Steps < Most; Work.Steps *= 2)
    if (AdvancesPerSearch * Call.seconds(Work) <=
        Call.steppingSeconds(Work.Steps))
      return Work.Steps;
  return Most;
}

Crossing findCrossing(Solver &Call, double Limit, int64_t Most) {
  // This limit keeps the methods' cost predictions from overflowing.
  constexpr int64_t Farthest = int64_t(1) << 40;
  Most = std::min(Most, Farthest);
  const Problem &P = Call.problem();
  const int64_t Least = breakEven(Call, Most);
  auto [Change, Size] = firstChange(Call);

  // `Above` is the latest step known to exceed the limit, and `Below` the first
  // known not to.
  Sample Above = {0, rangeOf(P.Team, Change).largest(), 0};
  Sample Below = {Most, -INFINITY, 0};
  if (Above.Change <= Limit)
    Below = std::exchange(Above, {-1, INFINITY, 0});
  Sample Earlier = Above, Latest = Above;
  for (int Try = 0; Below.Step - Above.Step > 1; ++Try) {
    // Until the crossing is bracketed, the steps tried grow at most eightfold.
    const int64_t Hi = std::min(Below.Step, 8 * Above.Step + Least + 1);
    const int64_t Step =
        Try == 0       ? std::max<int64_t>(1, Least - 1)
        : Try % 8 == 0 ? Above.Step + (Hi - Above.Step) / 2
                       : nextGuess(Earlier, Latest, Limit, Above.Step, Hi);
    Accepted Next =
        Call.advance(Call.linearJob(Change, Above.Change, Step - Above.Step));
    Earlier = std::exchange(
        Latest, {Step, Next.largest(),
                 Next.Error + Above.Error * Next.largest() / Above.Change});
    if (Latest.Change > Limit) {
      Above = Latest;
      Change = std::move(Next.Current);
    } else if (Try == 0 && std::isfinite(Call.steppingSeconds(1))) {
      throw Declined{STENCILC_STEPPING_WINS};
    } else {
      Below = Latest;
    }
  }

  const double Gap = std::min(Above.Change - Above.Error - Limit,
                              Limit - Below.Change - Below.Error);
  if (Above.Step > 0 &&
      (hasSource(P) || Gap <= changeNoise(Call, Size, Below.Step))) {
    Change = {};
    Size = Call.advance(Call.job(Above.Step)).largest();
  }
  const double Noise = changeNoise(Call, Size, Below.Step);
  if (Gap <= Noise)
    throw Declined{STENCILC_TOO_CLOSE};
  return {Limit, Below.Step, Below.Step < Most, Noise, Gap - Noise};
}

bool keepsCrossing(Solver &Call, const Accepted &Result, int64_t Skipped,
                   const Crossing &Predicted) {
  if (2 * Result.Error < Predicted.Margin)
    return true;
  // The error bound is too weak, so step the change itself up to the crossing.
  const ThreadTeam &Team = Call.problem().Team;
  const Grid Change = changeAfter(Call, Call.job(Skipped), Result);
  for (int64_t Step = Skipped;; ++Step) {
    const double Largest = rangeOf(Team, Change).largest();
    if (Step == Predicted.Steps)
      return !Predicted.Converges ||
             Largest + Predicted.Noise < Predicted.Limit;
    if (Largest - Predicted.Noise <= Predicted.Limit)
      return false;
    Outcome Ranges;
    const Job Linear = Call.linearJob(Change, Largest, 1);
    const Recurrence OneStep(Call.problem(), Call.step(), Linear, Ranges);
    OneStep.run(0, 1, Linear);
    load(Team, OneStep.level(1), Change);
  }
}

/// A number of steps after which the initial state's influence is below
/// rounding. With no negative weight, the maximum norm of A^t is the largest
/// entry of A^t applied to a vector of ones.
static int64_t stepsToForget(Solver &Call) {
  const Problem &P = Call.problem();
  const Operator &Step = Call.step();
  if (!Step.Positive || !isContracting(Step))
    throw Declined{STENCILC_NO_METHOD};
  Grid Remaining(P.Extent);
  forEachPoint({}, P.Extent, [&](const Point &X) {
    Remaining[X] = !Step.isIsolated(X) || Step.OneMinusSum[X] != 0;
  });
  // Even diffusion with weights of a thousandth crosses the grid in this many
  // steps.
  const double DiffusionSteps =
      1e3 * std::pow(std::ranges::max(P.Extent) + 4.0, 2);
  double Norm = 1;
  int64_t Steps = 0;
  while (Norm > 0.01) {
    if (Steps > DiffusionSteps * (Norm < 1 - 1e-6 ? 1e2 : 1e-1))
      throw Declined{STENCILC_NO_LIMIT};
    const int64_t Batch = 3 * Steps + 96;
    Accepted Next = Call.advance(Call.linearJob(Remaining, 1, Batch));
    Norm = Next.largest() + Next.Error;
    Remaining = std::move(Next.Current);
    Steps += Batch;
  }
  return Steps * std::ceil(Negligible / -std::log(Norm));
}

Accepted steadyState(Solver &Call) {
  if (Call.problem().DirichletAt)
    throw Declined{STENCILC_NO_LIMIT};
  if (const Job Direct = Call.job(Forever); std::isfinite(Call.seconds(Direct)))
    return Call.advance(Direct);
  const int64_t Steps = stepsToForget(Call);
  Accepted Result = Call.advance(Call.job(Steps));
  // A point that only adds its source to itself grows without limit.
  const Problem &P = Call.problem();
  if (P.WeightsAt && hasSource(P)) {
    const Grid Source(P.Extent);
    loadSource(P, Call.job(0).Context, Source);
    forEachPoint({}, P.Extent, [&](const Point &X) {
      if (Source[X] != 0 && Call.step().isIsolated(X) &&
          Call.step().OneMinusSum[X] == 0)
        throw Declined{STENCILC_NO_LIMIT};
    });
  }
  return Result;
}

} // namespace stencilc::spectral
