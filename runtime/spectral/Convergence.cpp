// The change in step t is A^t r, where A is the linear part of the step and r
// the first change. If no row of |A| sums to more than 1, its largest value
// never grows, so the step where it crosses a limit can be searched for.
#include "spectral/Convergence.h"

#include "spectral/Sweeper.h"
#include "spectral/Walls.h"

#include <utility>

namespace stencilc::spectral {

/// The change of each cell in the first step of a job.
static Grid changeIn(Solver &Call, const Job &Work, Outcome &Notes) {
  const Problem &P = Call.problem();
  const Sweeper Once(P, Call.step(), Work, Notes);
  Once.run(0, 1, Work);
  const Field Before = Once.level(0), After = Once.level(1);
  Grid Change(P.Extent);
  fillGrid(P.Crew, Change, [&](const Segment &S, double *Cells) {
    readSegment(After, S, Cells);
    const auto *Old = reinterpret_cast<const double *>(Before.address(S.Start));
    for (int64_t At = 0; At < S.Length; ++At)
      Cells[At] -= Old[At];
  });
  return Change;
}

Grid changeAfter(Solver &Call, const Job &Work, const Accepted &Result) {
  const Problem &P = Call.problem();
  if (P.Older != 0) {
    Grid Change(P.Extent);
    for (int64_t At = 0; At < Change.size(); ++At)
      Change.data()[At] =
          Result.Current.data()[At] - Result.Previous.data()[At];
    return Change;
  }
  WallSource Walls(P, Work);
  Job Next = Work;
  Next.Current = Result.Current.view();
  Next.Previous = (Result.Previous ? Result.Previous : Result.Current).view();
  Next.Walls = {Walls.at(Work.Steps)};
  Outcome Notes;
  return changeIn(Call, Next, Notes);
}

// Each operation of an update adds a rounding error. Most of an error is smooth
// after a few steps, and then hardly changes. The part that flips its sign in
// every step counts twice for as long as it lasts, so it adds up as in a random
// walk, less the averaging over the points that it spreads to.
double changeNoise(Solver &Call, double Largest, int64_t Steps) {
  const Problem &P = Call.problem();
  double Piled = 1;
  if (P.Older == 0) {
    const double Lifetime = flickerLifetime(Call.step(), Steps + 1.0);
    Piled += std::sqrt(Lifetime / pointsAveraged(P, Call.step(), Lifetime));
  }
  const double HalfUlp = Call.job(0).Current.IsFloat
                             ? std::numeric_limits<float>::epsilon() / 2
                             : Rounding;
  return 2 * std::sqrt(P.Named.size() + 1.0) * Piled * HalfUlp * Largest;
}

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

  Outcome Notes;
  const std::vector<Field> Phases = Work.Walls;
  Work.Walls = {Phases[0]};
  Grid Change = changeIn(Call, Work, Notes);
  for (size_t Phase = 1; Phase < Phases.size(); ++Phase) {
    Work.Walls = {Phases[Phase]};
    const Grid Other = changeIn(Call, Work, Notes);
    if (!std::equal(Other.data(), Other.data() + Other.size(), Change.data()))
      throw Declined{STENCILC_NO_METHOD};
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

Crossing findCrossing(Solver &Call, double Limit, int64_t Most) {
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
    Size = Call.jump(Call.job(Above.Step)).largest();
  }
  const double Noise = changeNoise(Call, Size, Below.Step);
  if (Gap <= Noise)
    throw Declined{STENCILC_TOO_CLOSE};
  return {Limit, Below.Step, Below.Step < Most, Noise, Gap - Noise};
}

bool keepsCrossing(Solver &Call, const Accepted &Result, int64_t Jump,
                   const Crossing &Wanted) {
  if (2 * Result.Error < Wanted.Margin)
    return true;
  // The bound cannot tell, so the changes are followed up to the crossing.
  const Team &Crew = Call.problem().Crew;
  const Grid Change = changeAfter(Call, Call.job(Jump), Result);
  for (int64_t Step = Jump;; ++Step) {
    const double Largest = rangeOf(Crew, Change).largest();
    if (Step == Wanted.Steps)
      return !Wanted.Found || Largest + Wanted.Noise < Wanted.Limit;
    if (Largest - Wanted.Noise <= Wanted.Limit)
      return false;
    Outcome Notes;
    const Job Linear = Call.linearJob(Change, Largest, 1);
    const Sweeper Once(Call.problem(), Call.step(), Linear, Notes);
    Once.run(0, 1, Linear);
    load(Crew, Once.level(1), Change);
  }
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
    Norm = Next.largest() + Next.Error;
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
