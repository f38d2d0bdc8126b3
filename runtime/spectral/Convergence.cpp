// The change in step t is A^t r, where A is the linear part of the step and r
// the first change. If no row of |A| sums to more than 1, its largest value
// never grows, so the step where it crosses a limit can be searched for.
#include "spectral/Convergence.h"

#include "spectral/Sweeper.h"

#include <utility>

namespace stencilc::spectral {

/// The first change, and the size of the values that it was taken from.
static std::pair<Grid, double> firstChange(Solver &Call) {
  const Problem &P = Call.problem();
  const Operator &Step = Call.step();
  Job Work = Call.job(1);
  // A float loop stalls at a step that exact arithmetic cannot predict.
  if (P.Drive || Work.Current.IsFloat || !isContracting(Step))
    throw Declined{STENCILC_NO_METHOD};
  for (const Point &X : Step.Held)
    if (Work.Current.get(X) != Work.Previous.get(X))
      throw Declined{STENCILC_NO_METHOD};

  Grid Change(P.Extent);
  Outcome Notes;
  const std::vector<Field> Phases = Work.Walls;
  for (size_t Phase = 0; Phase < Phases.size(); ++Phase) {
    Work.Walls = {Phases[Phase]};
    const Sweeper Once(P, Step, Work, Notes);
    Once.run(0, 1);
    const Field Before = Once.level(0), After = Once.level(1);
    forEachPoint({}, P.Extent, [&](const Point &X) {
      const double Value = After.get(X) - Before.get(X);
      if (Phase > 0 && Value != Change[X])
        throw Declined{STENCILC_NO_METHOD};
      Change[X] = Value;
    });
  }
  return {std::move(Change), Notes.Data.largest()};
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

/// The fewest steps that repay a search, or `Most`.
static int64_t breakEven(Solver &Call, int64_t Most) {
  constexpr double JumpsPerSearch = 8, JumpsPerCheck = 3;
  Job Work = Call.job(Most);
  Call.requireWorthwhile(Work, Call.steppingSeconds(Most) / JumpsPerCheck);
  Work.Walls.clear();
  for (Work.Steps = 64; Work.Steps < Most; Work.Steps *= 2)
    if (JumpsPerSearch * Call.seconds(Work) <= Call.steppingSeconds(Work.Steps))
      return Work.Steps;
  return Most;
}

int64_t countSteps(Solver &Call, double Limit, int64_t Most) {
  // No search goes further, and every method can price this many steps.
  constexpr int64_t Farthest = int64_t(1) << 40;
  Most = std::min(Most, Farthest);
  const Problem &P = Call.problem();
  const int64_t Least = breakEven(Call, Most);
  auto [Change, Size] = firstChange(Call);

  // `Above` is the latest step known to exceed the limit, and `Below` the first
  // known not to.
  Sample Above = {0, rangeOf(P.Crew, Change).largest(), 0};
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
        Call.jump(Call.linearJob(Change, Above.Change, Step - Above.Step));
    Earlier = std::exchange(
        Latest, {Step, Next.Largest,
                 Next.Error + Above.Error * Next.Largest / Above.Change});
    if (Latest.Change > Limit) {
      Above = Latest;
      Change = std::move(Next.Current);
    } else if (Try == 0 && std::isfinite(Call.steppingSeconds(1))) {
      throw Declined{STENCILC_STEPPING_WINS};
    } else {
      Below = Latest;
    }
  }

  // The loop's own changes carry its rounding, a few ulps of its values.
  const auto TooClose = [&](double Values) {
    const double Noise = 8 * Rounding * Values;
    return Above.Change - Above.Error - Noise <= Limit ||
           Below.Change + Below.Error + Noise > Limit;
  };
  if (Above.Step > 0 && (hasSource(P) || TooClose(Size))) {
    Change = {};
    Size = Call.jump(Call.job(Above.Step)).Largest;
  }
  if (TooClose(Size))
    throw Declined{STENCILC_TOO_CLOSE};
  return Below.Step;
}

/// A number of steps after which the start is forgotten. With no negative
/// weight, the norm of A^t is the largest value that it leaves of all ones.
static int64_t stepsToForget(Solver &Call) {
  const Problem &P = Call.problem();
  const Operator &Step = Call.step();
  if (!Step.Positive || !isContracting(Step))
    throw Declined{STENCILC_NO_METHOD};
  Grid Left(P.Extent);
  forEachPoint({}, P.Extent, [&](const Point &X) {
    Left[X] = !Step.isIsolated(X) || Step.Deficit[X] != 0;
  });
  // Diffusion with weights of a thousandth has crossed the grid by then.
  const double Patience = 1e3 * std::pow(std::ranges::max(P.Extent) + 4.0, 2);
  double Norm = 1;
  int64_t Steps = 0;
  while (Norm > 0.01) {
    if (Steps > Patience * (Norm < 1 - 1e-6 ? 1e2 : 1e-1))
      throw Declined{STENCILC_NO_LIMIT};
    const int64_t Hop = 3 * Steps + 96;
    Accepted Next = Call.jump(Call.linearJob(Left, 1, Hop));
    Norm = Next.Largest + Next.Error;
    Left = std::move(Next.Current);
    Steps += Hop;
  }
  return Steps * std::ceil(Negligible / -std::log(Norm));
}

Accepted steadyState(Solver &Call) {
  if (Call.problem().Drive)
    throw Declined{STENCILC_NO_LIMIT};
  if (const Job Direct = Call.job(Forever); std::isfinite(Call.seconds(Direct)))
    return Call.jump(Direct);
  const int64_t Steps = stepsToForget(Call);
  Accepted Result = Call.jump(Call.job(Steps));
  // A wall that its own source keeps raising never settles.
  const Problem &P = Call.problem();
  if (P.WeightsAt && hasSource(P)) {
    const Grid Source(P.Extent);
    loadSource(P, Call.job(0).Context, Source);
    forEachPoint({}, P.Extent, [&](const Point &X) {
      if (Source[X] != 0 && Call.step().isIsolated(X) &&
          Call.step().Deficit[X] == 0)
        throw Declined{STENCILC_NO_LIMIT};
    });
  }
  return Result;
}

} // namespace stencilc::spectral
