#include "spectral/Solver.h"

#include "spectral/Boundary.h"

namespace stencilc::spectral {

constexpr double DoubleTolerance = 1e-11, FloatTolerance = 1e-5;

/// Whether the arrays of all phases hold the same Dirichlet values.
static bool haveEqualValues(const Problem &P,
                            const std::vector<Field> &Arrays) {
  bool Equal = !P.WeightsAt;
  for (size_t Phase = 1; Equal && Phase < Arrays.size(); ++Phase)
    forEachDirichletCell(P, [&](const Point &X) {
      Equal = Equal && Arrays[Phase].get(X) == Arrays[0].get(X);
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
    Start.Dirichlet.push_back(
        importField(P, State.walls[(State.step % State.wall_count + Phase) %
                                   State.wall_count]));
  if (Start.Dirichlet.empty())
    Start.Dirichlet.push_back(Start.Current);
  if (haveEqualValues(P, Start.Dirichlet))
    Start.Dirichlet.resize(1);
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
  Work.Dirichlet.clear();
  Work.Floor = Largest;
  return Work;
}

/// The methods that can do the job, with their costs, the cheapest first.
/// Chebyshev is used only if no transform applies.
std::vector<std::pair<double, Method *>> Solver::candidates(const Job &Work) {
  const Problem &P = Plan.Step;
  if (!Plan.Transforms) {
    std::vector<std::unique_ptr<Method>> Methods;
    if (P.ForcedMethod != STENCILC_CHEBYSHEV)
      for (const auto Make : {makeModal, makeBands, makeTrapezoids})
        if (std::unique_ptr<Method> Candidate = Make(P))
          Methods.push_back(std::move(Candidate));
    Plan.Transforms = std::move(Methods);
  }
  std::vector<std::pair<double, Method *>> Priced;
  const auto Consider = [&](Method &Candidate) {
    if (const double Seconds = Candidate.seconds(Work); std::isfinite(Seconds))
      Priced.emplace_back(Seconds, &Candidate);
  };
  for (const std::unique_ptr<Method> &Candidate : *Plan.Transforms)
    Consider(*Candidate);
  if (Priced.empty() && P.ForcedMethod != STENCILC_FFT)
    Consider(Polynomial);
  std::ranges::sort(Priced);
  return Priced;
}

double Solver::seconds(const Job &Work) {
  const auto Priced = candidates(Work);
  return Priced.empty() ? INFINITY : Priced.front().first;
}

void Solver::requireWorthwhile(const Job &Work, double Budget) {
  // A smaller budget would not even pay for computing the eigenvalues.
  const Problem &P = Plan.Step;
  if (Budget < 100e-6 + 12e-9 * volume(P.Extent) / P.Team.Threads)
    throw Declined{STENCILC_STEPPING_WINS};
  const double Seconds = seconds(Work);
  if (std::isinf(Seconds))
    throw Declined{STENCILC_NO_METHOD};
  if (Seconds > Budget)
    throw Declined{STENCILC_STEPPING_WINS};
}

/// Declines unless the result's estimated error is within the job's tolerance.
static Accepted accept(const Problem &P, const Job &Work, Outcome Result) {
  Range Values = rangeOf(P.Team, Result.Current);
  if (Result.Previous)
    Values.add(rangeOf(P.Team, Result.Previous));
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

Accepted Solver::advance(const Job &Work, double Budget) {
  requireWorthwhile(Work, Budget);
  Declined Last = {STENCILC_NO_METHOD};
  for (const auto &[Seconds, Candidate] : candidates(Work)) {
    if (Seconds > Budget)
      break;
    Work.poll();
    Budget -= Seconds;
    Spent += Seconds;
    try {
      Accepted Result = accept(Plan.Step, Work, Candidate->advance(Work, Ffts));
      Plan.Used = Candidate == &Polynomial ? STENCILC_CHEBYSHEV : STENCILC_FFT;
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
// would turn into NaN. So the result is clamped by the maximum principle:
// non-negative weights preserve the data's sign and, if they sum to 1, its
// range.
void Solver::commit(const Accepted &Result) const {
  const Problem &P = Plan.Step;
  Range Bounds = {-INFINITY, INFINITY};
  if (Result.Positive && Result.Data.Lo >= 0 && Result.Source.Lo >= 0)
    Bounds.Lo = 0;
  if (Result.Positive && Result.Data.Hi <= 0 && Result.Source.Hi <= 0)
    Bounds.Hi = 0;
  if (Result.Positive && !P.WeightsAt && P.OneMinusSum == 0 && !hasSource(P))
    Bounds = Result.Data;
  store(P.Team, Result.Current, Start.Current, Bounds);
  if (Result.Previous)
    store(P.Team, Result.Previous, Start.Previous, Bounds);
}

} // namespace stencilc::spectral
