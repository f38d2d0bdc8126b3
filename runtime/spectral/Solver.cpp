#include "spectral/Solver.h"

#include "spectral/Walls.h"

namespace stencilc::spectral {

constexpr double DoubleTolerance = 1e-11, FloatTolerance = 1e-5;

/// Whether every phase has the same walls, so that one stands for all.
static bool haveEqualWalls(const Problem &P, const std::vector<Field> &Walls) {
  bool Equal = !P.WeightsAt;
  for (size_t Phase = 1; Equal && Phase < Walls.size(); ++Phase)
    forEachWallCell(P, [&](const Point &X) {
      Equal = Equal && Walls[Phase].get(X) == Walls[0].get(X);
    });
  return Equal;
}

Solver::Solver(stencilc_plan &Plan, const stencilc_state &State,
               const SignalWatch *Watch)
    : Plan(Plan), Polynomial(Plan.Step) {
  const Problem &P = Plan.Step;
  if (State.size < sizeof State || State.step < 0 || State.wall_count < 0 ||
      State.wall_count > MostPhases || (State.wall_count && !State.walls))
    throw Declined{STENCILC_INVALID};
  StepSeconds = State.step_seconds;
  Start.Current = importField(P, State.current);
  if (P.HasPrevious)
    Start.Previous = importField(P, State.previous);
  for (int Phase = 0; Phase < State.wall_count; ++Phase)
    Start.Walls.push_back(
        importField(P, State.walls[(State.step % State.wall_count + Phase) %
                                   State.wall_count]));
  if (Start.Walls.empty())
    Start.Walls.push_back(Start.Current);
  if (haveEqualWalls(P, Start.Walls))
    Start.Walls.resize(1);
  Start.First = State.step;
  Start.Watch = Watch;
  Start.Context = State.context;
  Start.Tolerance = Start.Current.IsFloat ? FloatTolerance : DoubleTolerance;
}

Job Solver::job(int64_t Steps) const {
  Job Work = Start;
  Work.Steps = Steps;
  return Work;
}

Job Solver::linearJob(const Grid &Data, double Largest, int64_t Steps) const {
  Job Work = job(Steps);
  Work.Current = Work.Previous = Data.view();
  Work.Walls.clear();
  Work.Floor = Largest;
  return Work;
}

/// With their costs, the cheapest first. Chebyshev is a last resort.
std::vector<std::pair<double, Method *>> Solver::candidates(const Job &Work) {
  const Problem &P = Plan.Step;
  if (!Plan.Transforms) {
    std::vector<std::unique_ptr<Method>> Methods;
    if (P.Only != STENCILC_CHEBYSHEV)
      for (const auto Make : {makeModal, makeBands, makeTrapezoids})
        if (std::unique_ptr<Method> Made = Make(P))
          Methods.push_back(std::move(Made));
    Plan.Transforms = std::move(Methods);
  }
  std::vector<std::pair<double, Method *>> Found;
  const auto Consider = [&](Method &Way) {
    if (const double Seconds = Way.seconds(Work); std::isfinite(Seconds))
      Found.emplace_back(Seconds, &Way);
  };
  for (const std::unique_ptr<Method> &Way : *Plan.Transforms)
    Consider(*Way);
  if (Found.empty() && P.Only != STENCILC_FFT)
    Consider(Polynomial);
  std::ranges::sort(Found);
  return Found;
}

double Solver::seconds(const Job &Work) {
  const auto Found = candidates(Work);
  return Found.empty() ? INFINITY : Found.front().first;
}

void Solver::requireWorthwhile(const Job &Work, double Budget) {
  // Less than this would not even repay looking at the eigenvalues.
  const Problem &P = Plan.Step;
  if (Budget < 100e-6 + 12e-9 * volume(P.Extent) / P.Crew.Threads)
    throw Declined{STENCILC_STEPPING_WINS};
  const double Seconds = seconds(Work);
  if (std::isinf(Seconds))
    throw Declined{STENCILC_NO_METHOD};
  if (Seconds > Budget)
    throw Declined{STENCILC_STEPPING_WINS};
}

static Accepted accept(const Problem &P, const Job &Work, Outcome Result) {
  Range Values = rangeOf(P.Crew, Result.Current);
  if (Result.Previous)
    Values.add(rangeOf(P.Crew, Result.Previous));
  const double Largest = Values.largest();
  Result.Error += Result.RelativeError * Largest;
  // Near the ends of a type's range the loop itself would overflow or flush.
  const double Limit = Work.Current.IsFloat ? 1e30 : 1e290;
  const double Input = std::max(Result.Data.largest(), Result.Source.largest());
  const double Scale = std::max(Largest, Work.Floor);
  if (Input > 0 && !(Result.Error <= Work.Tolerance * Scale &&
                     Scale > 1 / Limit && std::max(Input, Largest) < Limit))
    throw Declined{STENCILC_INACCURATE};
  return {std::move(Result), Values};
}

Accepted Solver::jump(const Job &Work, double Budget) {
  requireWorthwhile(Work, Budget);
  Declined Last = {STENCILC_NO_METHOD};
  for (const auto &[Seconds, Way] : candidates(Work)) {
    if (Seconds > Budget)
      break;
    Work.poll();
    Budget -= Seconds;
    Spent += Seconds;
    try {
      Accepted Result = accept(Plan.Step, Work, Way->jump(Work, Ffts));
      Plan.Used = Way == &Polynomial ? STENCILC_CHEBYSHEV : STENCILC_FFT;
      return Result;
    } catch (const Declined &Reason) {
      if (Reason.Status != STENCILC_INACCURATE)
        throw;
      Last = Reason;
    }
  }
  throw Last;
}

// Exact zeros come back as noise of either sign, which a later `sqrt` or `log`
// would turn into NaN. Weights that are not negative keep the data's sign, and
// if they average, its range.
void Solver::commit(const Accepted &Result) const {
  const Problem &P = Plan.Step;
  Range Bounds = {-INFINITY, INFINITY};
  if (Result.Positive && Result.Data.Lo >= 0 && Result.Source.Lo >= 0)
    Bounds.Lo = 0;
  if (Result.Positive && Result.Data.Hi <= 0 && Result.Source.Hi <= 0)
    Bounds.Hi = 0;
  if (Result.Positive && !P.WeightsAt && P.Deficit == 0 && !hasSource(P))
    Bounds = Result.Data;
  store(P.Crew, Result.Current, Start.Current, Bounds);
  if (Result.Previous)
    store(P.Crew, Result.Previous, Start.Previous, Bounds);
}

} // namespace stencilc::spectral
