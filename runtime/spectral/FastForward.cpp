// Answers the runtime's request to fast-forward a region, in three parts:
//   1. Warm-up: a few computed steps make the ghost cells obey their boundary
//      conditions.
//   2. The solver replaces the state by a much later one.
//   3. Cool-down: a few more computed steps fill every other buffer.
// The compiler checks for each region, by symbolic execution on a small grid,
// that this sequence leaves the same values as the loop.
#include "spectral/BackOff.h"
#include "spectral/Boundary.h"
#include "spectral/CellAccuracy.h"
#include "spectral/Environment.h"
#include "spectral/Forecast.h"
#include "spectral/SideEffects.h"
#include "spectral/Stopping.h"

namespace stencilc::spectral {

/// What is kept between the requests of one run of a loop.
struct RequestHistory {
  BackOff Retries;
  std::unique_ptr<stencilc_plan> Plan{};
  StopsCleared Cleared{};
  int64_t FastForwards = 0;
  /// The longest that a fast-forward may take, once a signal has interrupted
  /// one.
  double MostSeconds = INFINITY;
};

} // namespace stencilc::spectral

/// The state of one request. It passes through the region's generated
/// `stencilc_describer` to `stencilc_skip_loop`.
struct stencilc_attempt { // NOLINT(readability-identifier-naming)
  stencilc_fast_forward_request &Request;
  stencilc::spectral::RequestHistory &History;
  stencilc::spectral::DefaultFloatEnvironment &Environment;
  int64_t Done = 0;
  /// Why the request was declined. Null after a fast-forward, or if the loop's
  /// convergence test holds during the warm-up.
  const char *Reason = stencilc_status_name(STENCILC_NO_METHOD);
  /// The predicted time spent on the solver and on forecasts.
  double Spent = 0;
};

namespace stencilc::spectral {

constexpr DeclinedByPolicy CellsNeedRelaxed = {"needs-relaxed"};

/// Returns the cached plan, or makes a new one if the problem has changed.
static stencilc_plan &planFor(stencilc_attempt &Attempt,
                              stencilc_problem Given) {
  const stencilc_fast_forward_request &Request = Attempt.Request;
  Given.method =
      forcesFastForward(Request) ? Request.forced : STENCILC_ORIGINAL;
  Given.threads = Request.threads;
  Given.team = Request.team;
  Problem Step = importProblem(Given);
  std::unique_ptr<stencilc_plan> &Plan = Attempt.History.Plan;
  if (!Plan || Plan->Step != Step) {
    Plan.reset(new stencilc_plan{std::move(Step)});
    Attempt.History.Cleared = {};
  }
  return *Plan;
}

namespace {

class FastForwarder {
public:
  FastForwarder(stencilc_attempt &Attempt, const stencilc_loop &Loop)
      : Attempt(Attempt), Request(Attempt.Request), History(Attempt.History),
        Loop(Loop), State(*Loop.state), Plan(planFor(Attempt, *Loop.problem)),
        FullStencil(Plan.Step), Strict(!Loop.relaxed && !Request.steady &&
                                       !forcesFastForward(Request)) {
    State.step = int64_t(Loop.warm_up) * Loop.sweeps;
    State.step_seconds = Request.forced == STENCILC_ORIGINAL && !Request.steady
                             ? Request.step_seconds / Loop.sweeps
                             : 0;
    FullStencil.Taps.clear();
    for (const Point &Offset : FullStencil.GivenOffsets)
      FullStencil.Taps.push_back({Offset, 1});
  }
  ~FastForwarder() { Attempt.Spent += Call ? Call->spent() : 0; }

  /// Throws to decline. `Attempt.Done` then counts the steps already computed.
  void run();

private:
  // These functions count the region's steps, each of which is `Loop.sweeps`
  // steps of the problem.

  Job jobFor(int64_t Skipped) const { return Call->job(Skipped * Loop.sweeps); }
  double secondsFor(int64_t Skipped);
  /// The most steps that can be skipped, in whole periods, so that the
  /// cool-down still fits within `Steps` steps.
  int64_t skippableWithin(int64_t Steps) const;
  int64_t firstBatch(int64_t Skipped);
  bool warmUp();
  void checkUnweightedBoundaries() const;
  void forecast(int64_t Skipped);
  void fastForward(int64_t Skipped, StopGuard &Stops);
  std::vector<std::pair<Point, double>> changingCells(int64_t Skipped);
  void setGhosts(const Field &Level) const;
  void coolDown(int64_t First, int64_t Steps, int64_t End);
  void advanceFiniteSteps();
  void advanceToSteadyState();

  stencilc_attempt &Attempt;
  stencilc_fast_forward_request &Request;
  RequestHistory &History;
  const stencilc_loop &Loop;
  stencilc_state State;
  stencilc_plan &Plan;
  /// The problem with every tap that the loop has, those of weight 0 too.
  Problem FullStencil;
  /// Whether each cell must be accurate, and the loop must stop on the same
  /// step as it would without fast-forwarding.
  bool Strict;
  SignalWatch Watch;
  std::optional<Solver> Call;
};

} // namespace

double FastForwarder::secondsFor(int64_t Skipped) {
  const Job Work = jobFor(Skipped);
  return Call->seconds(Work) + scanSeconds(Plan.Step, Work);
}

int64_t FastForwarder::skippableWithin(int64_t Steps) const {
  const int64_t Available =
      std::min(Steps - Loop.cool_down, Forever / 2 / Loop.sweeps);
  if (Available < Loop.period)
    throw Declined{STENCILC_STEPPING_WINS};
  return Available - Available % Loop.period;
}

/// Returns how many of the steps to skip before control returns to the user's
/// loop. A Chebyshev expansion that is split into n batches takes sqrt(n) times
/// as long, so it stays whole until a signal shows that the program needs
/// control.
int64_t FastForwarder::firstBatch(int64_t Skipped) {
  constexpr double MostSlowdown = 1.25;
  constexpr int64_t ShortestBatch = 64;
  const auto BatchWithin = [&](double Seconds) {
    int64_t Batch = Skipped;
    while (Batch >= 2 * ShortestBatch && secondsFor(Batch) > Seconds)
      Batch = skippableWithin(Batch / 2 + Loop.cool_down);
    return Batch;
  };
  const int64_t Batch = BatchWithin(SliceSeconds);
  if (Batch == Skipped ||
      secondsFor(Batch) / Batch <= MostSlowdown * secondsFor(Skipped) / Skipped)
    return Batch;
  return BatchWithin(History.MostSeconds);
}

/// Returns false if the loop's convergence test holds during the warm-up.
bool FastForwarder::warmUp() {
  const bool MayStop = Request.stops && !Request.steady;
  std::vector<stencilc_value> Reduced(Loop.reduction_count);
  Attempt.Environment.asProgram([&] {
    for (int64_t &Done = Attempt.Done; Done < Loop.warm_up && !Request.stopped;
         ++Done) {
      Request.compute(&Request, Request.block, Done, 1,
                      MayStop ? Reduced.data() : nullptr);
      Request.stopped =
          MayStop && Request.stops(Request.block, Done, Reduced.data());
    }
  });
  return !Request.stopped;
}

/// Declines if a Dirichlet cell is not finite, even where its weight is 0. The
/// solver does not read such a cell, but in the loop 0 times NaN is NaN.
void FastForwarder::checkUnweightedBoundaries() const {
  if (!Loop.reads_all || (!FullStencil.WeightsAt &&
                          FullStencil.Taps.size() == Plan.Step.Taps.size()))
    return;
  Range Seen;
  for (int Phase = 0; Phase < State.wall_count; ++Phase) {
    const Field Values = importField(FullStencil, State.walls[Phase]);
    forEachDirichletCell(FullStencil,
                         [&](const Point &X) { Seen.add(Values.get(X)); });
  }
}

/// Declines if the data already shows that some cell would be inaccurate. A
/// fast-forward that costs next to nothing beside its steps is simply tried.
void FastForwarder::forecast(int64_t Skipped) {
  const Job Work = jobFor(Skipped);
  if (!Strict ||
      secondsFor(Skipped) < WastedShare * Call->steppingSeconds(Work.Steps))
    return;
  Attempt.Spent += forecastSeconds(Plan.Step);
  if (staysBelowNoise(Plan.Step, Work,
                      !FullStencil.WeightsAt || Loop.reads_all))
    throw CellsNeedRelaxed;
}

/// The Dirichlet values after the skipped steps, if they depend on time. They
/// are evaluated beforehand, since nothing may fail once the state is written.
std::vector<std::pair<Point, double>>
FastForwarder::changingCells(int64_t Skipped) {
  std::vector<std::pair<Point, double>> Cells;
  if (!FullStencil.DirichletAt)
    return Cells;
  Job Work;
  Work.Dirichlet = {importField(FullStencil, State.walls[0])};
  Work.First = State.step + Skipped * Loop.sweeps;
  Work.Context = State.context;
  DirichletValues Source(FullStencil, Work);
  const Field &Values = Source.at(0);
  forEachDirichletCell(FullStencil, [&](const Point &X) {
    Cells.emplace_back(X, Values.get(X));
  });
  return Cells;
}

/// Applies the Neumann and periodic conditions to the ghost cells that the loop
/// stores.
void FastForwarder::setGhosts(const Field &Level) const {
  for (const Point &Offset : FullStencil.GivenOffsets) {
    const auto Set = [&](const Point &X) {
      Point Ghost = X + Offset;
      const Point From = resolve(FullStencil, Ghost);
      for (int Axis = FullStencil.FirstAxis; Axis < Rank; ++Axis)
        if (!Loop.ghosts[Axis - FullStencil.FirstAxis][Ghost[Axis] > 0])
          Ghost[Axis] = From[Axis];
      if (Ghost != From)
        Level.set(Ghost, Level.get(From));
    };
    forEachOutside(FullStencil, Offset, std::ref(Set));
  }
}

/// Computes `Steps` steps from `First`, and reports all steps before `End` as
/// done.
void FastForwarder::coolDown(int64_t First, int64_t Steps, int64_t End) {
  setGhosts(importField(FullStencil, State.current));
  Attempt.Environment.asProgram([&] {
    if (Steps > 0)
      Request.compute(&Request, Request.block, First, Steps, nullptr);
  });
  Attempt.Done = End;
  Request.used = Plan.Used;
  ++History.FastForwards;
}

/// Skips that many steps and cools down, or throws with the arrays unchanged.
void FastForwarder::fastForward(int64_t Skipped, StopGuard &Stops) {
  const Problem &P = Plan.Step;
  Job Work = jobFor(Skipped);
  const double Scanning = scanSeconds(P, Work);
  const double Budget = Call->steppingSeconds(Work.Steps) - Scanning;
  Call->requireWorthwhile(Work, Budget);
  forecast(Skipped);
  constexpr double AdvancesPerLookAhead = 16;
  Stops.lookAheadForHost(*Call, AdvancesPerLookAhead * Call->seconds(Work) +
                                    History.Retries.stepped() / 8);

  Attempt.Spent += Scanning;
  const DirichletEffects Effects = scanDirichletValues(P, Work);
  if (Effects.Raised & Attempt.Environment.programTraps())
    throw DeclinedByPolicy{"would-trap"};
  Work.DirichletRange = Effects.Values;
  const Accepted Result = Call->advance(Work, Budget);
  if (mayOverflow(P, Work, Result, Loop.gain_at))
    throw DeclinedByPolicy{"may-overflow"};
  Stops.check(*Call, Work, Result);
  if (Strict && !isEveryCellAccurate(
                    *Call, Work, Result,
                    {History.FastForwards, Stops.horizon() - Work.Steps}))
    throw CellsNeedRelaxed;

  const auto BoundaryCells = changingCells(Skipped);
  Call->commit(Result);
  for (const auto &[X, Value] : BoundaryCells)
    Work.Current.set(X, Value);
  Attempt.Environment.asProgram([&] {
    std::feraiseexcept(Effects.Raised);
    if (Effects.Errno)
      errno = Effects.Errno;
  });
  const int64_t First = Attempt.Done + Skipped;
  coolDown(First, Loop.cool_down, First + Loop.cool_down);
}

void FastForwarder::advanceFiniteSteps() {
  int64_t Skipped = skippableWithin(Request.steps - Loop.warm_up);
  Call.emplace(Plan, State);
  Call->requireWorthwhile(jobFor(Skipped),
                          Call->steppingSeconds(Skipped * Loop.sweeps));
  // Directed rounding is a bias that adds up, and the program asked for it.
  if (Strict && !Attempt.Environment.programRoundsToNearest())
    throw DeclinedByPolicy{"rounding-mode-needs-relaxed"};
  StopGuard Stops(Request, Loop, Strict, History.Cleared);
  if (!warmUp())
    return;

  checkUnweightedBoundaries();
  // The warm-up may have set the Dirichlet values, so they are read again.
  Call.emplace(Plan, State, &Watch);
  if (Request.stops)
    return fastForward(
        skippableWithin(Stops.stepsBeforeExit(*Call) / Loop.sweeps), Stops);
  const int64_t Batch = firstBatch(Skipped);
  try {
    fastForward(Batch, Stops);
  } catch (const DeclinedByPolicy &Why) {
    // After all the steps, the data may have spread to cells that are still
    // below the noise after the first batch.
    if (Batch == Skipped || Why.Reason != CellsNeedRelaxed.Reason ||
        secondsFor(Skipped) > History.MostSeconds)
      throw;
    fastForward(Skipped, Stops);
  }
}

void FastForwarder::advanceToSteadyState() {
  // The warm-up must not go beyond the requested steps, since it cannot be
  // undone if the solver declines.
  if (Request.steps < Loop.warm_up)
    throw Declined{STENCILC_STEPPING_WINS};
  warmUp();
  checkUnweightedBoundaries();
  Call.emplace(Plan, State);
  Call->commit(steadyState(*Call));

  // The steady state stands for any number of steps that leaves the rotating
  // buffers in the same order. A loop that runs until it converges ends by its
  // own test.
  int64_t Steps = Loop.cool_down;
  const int64_t End =
      Request.stops ? std::min<int64_t>(Attempt.Done + Steps, Request.steps)
                    : Request.steps;
  while ((End - Steps) % Loop.period)
    ++Steps;
  coolDown(Attempt.Done, Steps, End);
}

void FastForwarder::run() {
  for (int Axis = FullStencil.FirstAxis; Axis < Rank; ++Axis)
    if (FullStencil.Extent[Axis] < Loop.least_extent)
      throw Declined{STENCILC_NO_METHOD};
  Request.steady ? advanceToSteadyState() : advanceFiniteSteps();
}

/// The history in the request's cache, made on first use; null if out of
/// memory.
static RequestHistory *historyOf(stencilc_fast_forward_request &Request,
                                 stencilc_describer *Region) {
  if (!Request.cache) {
    Request.cache = new (std::nothrow) RequestHistory{{Region, Request}};
    Request.release = [](void *Cache) {
      delete static_cast<RequestHistory *>(Cache);
    };
  }
  return static_cast<RequestHistory *>(Request.cache);
}

} // namespace stencilc::spectral

using namespace stencilc::spectral;

void stencilc_skip_loop(stencilc_attempt *Attempt, const stencilc_loop *Loop) {
  try {
    const stencilc_status Status =
        statusOf([&] { FastForwarder(*Attempt, *Loop).run(); });
    Attempt->Reason =
        Status == STENCILC_OK ? nullptr : stencilc_status_name(Status);
  } catch (const DeclinedByPolicy &Why) {
    Attempt->Reason = Why.Reason;
  } catch (const Interrupted &) {
    Attempt->Reason = "interrupted";
    Attempt->History.MostSeconds = SliceSeconds;
    // Shorter batches can be tried at once. The search for the convergence step
    // cannot be split, so it has to back off.
    Attempt->Spent = Attempt->Request.stops ? SliceSeconds : 0;
  }
}

long long stencilc_skip_steps(stencilc_fast_forward_request *Request,
                              stencilc_describer *Describe) {
  DefaultFloatEnvironment Environment;
  RequestHistory *History = historyOf(*Request, Describe);
  if (!History) {
    Request->reason = stencilc_status_name(STENCILC_OUT_OF_MEMORY);
    return 0;
  }
  // Batches grow again for as long as no signal arrives.
  History->MostSeconds *= 1.1;
  stencilc_attempt Attempt{*Request, *History, Environment};
  BackOff &Retries = History->Retries;
  if (Retries.allowsAttempt())
    Describe(Request->block, &Attempt);
  else
    Attempt.Reason = Retries.reason();
  if (Attempt.Reason)
    Retries.declined(*Request, Attempt.Reason, Attempt.Spent);
  else
    Retries.succeeded();
  Request->reason = Retries.reason();
  return Attempt.Done;
}
