// A region's offer to skip steps. A few computed steps first bring the ghosts
// in line with their rules; the jump replaces the state; and a few more
// computed steps fill every other buffer. compiler/analysis/LevelModel.cpp
// proves, for each region, that this sequence leaves what the loop would.
#include "spectral/Audit.h"
#include "spectral/BackOff.h"
#include "spectral/Environment.h"
#include "spectral/Forecast.h"
#include "spectral/SideEffects.h"
#include "spectral/Stopping.h"
#include "spectral/Walls.h"

namespace stencilc::spectral {

/// What is kept from offer to offer, in one run of a loop.
struct OfferHistory {
  BackOff Pace;
  std::unique_ptr<stencilc_plan> Plan{};
  StopsCleared Cleared{};
  int64_t Jumps = 0;
  /// The longest that a jump may take, after a signal has ended one.
  double MostSeconds = INFINITY;
};

} // namespace stencilc::spectral

/// One offer, on its way through the region's describer.
struct stencilc_attempt { // NOLINT(readability-identifier-naming)
  stencilc_skip &Offer;
  stencilc::spectral::OfferHistory &History;
  stencilc::spectral::QuietArithmetic &Quiet;
  int64_t Done = 0;
  /// Null after a jump, or if the loop pauses in the warm-up.
  const char *Reason = stencilc_status_name(STENCILC_NO_METHOD);
  /// The predicted time spent on jumps and forecasts.
  double Spent = 0;
};

namespace stencilc::spectral {

constexpr Withheld CellsNeedRelaxed = {"needs-relaxed"};

/// The offer's plan, made anew unless the problem is as it was.
static stencilc_plan &planFor(stencilc_attempt &Attempt,
                              stencilc_problem Given) {
  const stencilc_skip &Offer = Attempt.Offer;
  Given.method = forcesJump(Offer) ? Offer.forced : STENCILC_ORIGINAL;
  Given.threads = Offer.threads;
  Given.team = Offer.team;
  Problem Step = importProblem(Given);
  std::unique_ptr<stencilc_plan> &Plan = Attempt.History.Plan;
  if (!Plan || Plan->Step != Step) {
    Plan.reset(new stencilc_plan{std::move(Step)});
    Attempt.History.Cleared = {};
  }
  return *Plan;
}

namespace {

class Skipper {
public:
  Skipper(stencilc_attempt &Attempt, const stencilc_loop &Loop)
      : Attempt(Attempt), Offer(Attempt.Offer), History(Attempt.History),
        Loop(Loop), State(*Loop.state), Plan(planFor(Attempt, *Loop.problem)),
        Shape(Plan.Step),
        Strict(!Loop.relaxed && !Offer.steady && !forcesJump(Offer)) {
    State.step = int64_t(Loop.warm_up) * Loop.sweeps;
    State.step_seconds = Offer.forced == STENCILC_ORIGINAL && !Offer.steady
                             ? Offer.step_seconds / Loop.sweeps
                             : 0;
    Shape.Taps.clear();
    for (const Point &Offset : Shape.Named)
      Shape.Taps.push_back({Offset, 1});
  }
  ~Skipper() { Attempt.Spent += Call ? Call->spent() : 0; }

  /// Keeps `Attempt.Done` up to date, for when it declines.
  void run();

private:
  // Steps and jumps are counted in the region's steps.

  Job jobFor(int64_t Jump) const { return Call->job(Jump * Loop.sweeps); }
  double secondsFor(int64_t Jump);
  /// The jump that leaves room to cool down within the next `Steps` steps.
  int64_t jumpWithin(int64_t Steps) const;
  int64_t firstHop(int64_t Jump);
  bool warmUp();
  void checkUnweightedWalls() const;
  void forecast(int64_t Jump);
  void take(int64_t Jump, StopGuard &Stops);
  std::vector<std::pair<Point, double>> drivenCells(int64_t Jump);
  void setGhosts(const Field &Level) const;
  void coolDown(int64_t First, int64_t Steps, int64_t End);
  void skipFiniteSteps();
  void skipToSteadyState();

  stencilc_attempt &Attempt;
  stencilc_skip &Offer;
  OfferHistory &History;
  const stencilc_loop &Loop;
  stencilc_state State;
  stencilc_plan &Plan;
  /// The problem with every tap that the loop has, those of weight 0 too.
  Problem Shape;
  /// Whether every cell must be right, and the loop must stop on the same step.
  bool Strict;
  SignalWatch Watch;
  std::optional<Solver> Call;
};

} // namespace

double Skipper::secondsFor(int64_t Jump) {
  const Job Work = jobFor(Jump);
  return Call->seconds(Work) + scanSeconds(Plan.Step, Work);
}

int64_t Skipper::jumpWithin(int64_t Steps) const {
  const int64_t Room =
      std::min(Steps - Loop.cool_down, Forever / 2 / Loop.sweeps);
  if (Room < Loop.period)
    throw Declined{STENCILC_STEPPING_WINS};
  return Room - Room % Loop.period;
}

/// The part of a jump after which control should return to the user's loop. A
/// Chebyshev jump cut into n hops takes sqrt(n) times as long, so it stays
/// whole until a signal shows that the program needs control.
int64_t Skipper::firstHop(int64_t Jump) {
  constexpr double MostSlowdown = 1.25;
  constexpr int64_t ShortestHop = 64;
  const auto HopWithin = [&](double Seconds) {
    int64_t Hop = Jump;
    while (Hop >= 2 * ShortestHop && secondsFor(Hop) > Seconds)
      Hop = jumpWithin(Hop / 2 + Loop.cool_down);
    return Hop;
  };
  const int64_t Hop = HopWithin(SliceSeconds);
  if (Hop == Jump ||
      secondsFor(Hop) / Hop <= MostSlowdown * secondsFor(Jump) / Jump)
    return Hop;
  return HopWithin(History.MostSeconds);
}

/// False if the loop pauses meanwhile.
bool Skipper::warmUp() {
  const bool MayPause = Offer.stops && !Offer.steady;
  std::vector<stencilc_value> Reduced(Loop.reduction_count);
  Attempt.Quiet.asProgram([&] {
    for (int64_t &Done = Attempt.Done; Done < Loop.warm_up && !Offer.paused;
         ++Done) {
      Offer.compute(&Offer, Offer.block, Done, 1,
                    MayPause ? Reduced.data() : nullptr);
      Offer.paused = MayPause && Offer.stops(Offer.block, Done, Reduced.data());
    }
  });
  return !Offer.paused;
}

/// The solver reads no cell through a weight of 0, but 0 times NaN is NaN.
void Skipper::checkUnweightedWalls() const {
  if (!Loop.reads_all ||
      (!Shape.WeightsAt && Shape.Taps.size() == Plan.Step.Taps.size()))
    return;
  Range Seen;
  for (int Phase = 0; Phase < State.wall_count; ++Phase) {
    const Field Walls = importField(Shape, State.walls[Phase]);
    forEachWallCell(Shape, [&](const Point &X) { Seen.add(Walls.get(X)); });
  }
}

/// Declines if the data already shows that some cell would be wrong. A jump
/// that costs next to nothing beside its steps is simply tried.
void Skipper::forecast(int64_t Jump) {
  const Job Work = jobFor(Jump);
  if (!Strict ||
      secondsFor(Jump) < WastedShare * Call->steppingSeconds(Work.Steps))
    return;
  Attempt.Spent += forecastSeconds(Plan.Step);
  if (staysUnfilled(Plan.Step, Work, !Shape.WeightsAt || Loop.reads_all))
    throw CellsNeedRelaxed;
}

/// The walls after the jump. They are found first, since nothing may fail once
/// the state is written.
std::vector<std::pair<Point, double>> Skipper::drivenCells(int64_t Jump) {
  std::vector<std::pair<Point, double>> Cells;
  if (!Shape.Drive)
    return Cells;
  Job Work;
  Work.Walls = {importField(Shape, State.walls[0])};
  Work.First = State.step + Jump * Loop.sweeps;
  Work.Context = State.context;
  WallSource Source(Shape, Work);
  const Field &Walls = Source.at(0);
  forEachWallCell(Shape,
                  [&](const Point &X) { Cells.emplace_back(X, Walls.get(X)); });
  return Cells;
}

void Skipper::setGhosts(const Field &Level) const {
  for (const Point &Offset : Shape.Named) {
    const auto Set = [&](const Point &X) {
      Point Ghost = X + Offset;
      const Point From = resolve(Shape, Ghost);
      for (int Axis = Shape.FirstAxis; Axis < Rank; ++Axis)
        if (!Loop.ghosts[Axis - Shape.FirstAxis][Ghost[Axis] > 0])
          Ghost[Axis] = From[Axis];
      if (Ghost != From)
        Level.set(Ghost, Level.get(From));
    };
    forEachOutside(Shape, Offset, std::ref(Set));
  }
}

/// Computes `Steps` steps from `First`, which stand for those up to `End`.
void Skipper::coolDown(int64_t First, int64_t Steps, int64_t End) {
  setGhosts(importField(Shape, State.current));
  Attempt.Quiet.asProgram([&] {
    if (Steps > 0)
      Offer.compute(&Offer, Offer.block, First, Steps, nullptr);
  });
  Attempt.Done = End;
  Offer.used = Plan.Used;
  ++History.Jumps;
}

/// Jumps and cools down, or throws with the arrays unchanged.
void Skipper::take(int64_t Jump, StopGuard &Stops) {
  const Problem &P = Plan.Step;
  Job Work = jobFor(Jump);
  const double Scanning = scanSeconds(P, Work);
  const double Budget = Call->steppingSeconds(Work.Steps) - Scanning;
  Call->requireWorthwhile(Work, Budget);
  forecast(Jump);
  constexpr double JumpsPerLook = 16;
  Stops.lookAheadForHost(*Call, JumpsPerLook * Call->seconds(Work) +
                                    History.Pace.stepped() / 8);

  Attempt.Spent += Scanning;
  const DriveEffects Effects = scanDrive(P, Work);
  if (Effects.Raised & Attempt.Quiet.programTraps())
    throw Withheld{"would-trap"};
  Work.Driven = Effects.Values;
  const Accepted Result = Call->jump(Work, Budget);
  if (mayOverflow(P, Work, Result, Loop.gain_at))
    throw Withheld{"may-overflow"};
  Stops.check(*Call, Work, Result);
  if (Strict &&
      !isEveryCellRight(*Call, Work, Result,
                        {History.Jumps, Stops.horizon() - Work.Steps}))
    throw CellsNeedRelaxed;

  const auto Driven = drivenCells(Jump);
  Call->commit(Result);
  for (const auto &[X, Value] : Driven)
    Work.Current.set(X, Value);
  Attempt.Quiet.asProgram([&] {
    std::feraiseexcept(Effects.Raised);
    if (Effects.Errno)
      errno = Effects.Errno;
  });
  const int64_t First = Attempt.Done + Jump;
  coolDown(First, Loop.cool_down, First + Loop.cool_down);
}

void Skipper::skipFiniteSteps() {
  int64_t Jump = jumpWithin(Offer.steps - Loop.warm_up);
  Call.emplace(Plan, State);
  Call->requireWorthwhile(jobFor(Jump),
                          Call->steppingSeconds(Jump * Loop.sweeps));
  // Directed rounding is a bias that adds up, and the program asked for it.
  if (Strict && !Attempt.Quiet.programRoundsToNearest())
    throw Withheld{"rounding-mode-needs-relaxed"};
  StopGuard Stops(Offer, Loop, Strict, History.Cleared);
  if (!warmUp())
    return;

  checkUnweightedWalls();
  // The warm-up may have set the walls.
  Call.emplace(Plan, State, &Watch);
  if (Offer.stops)
    return take(jumpWithin(Stops.stepsWithoutPause(*Call) / Loop.sweeps),
                Stops);
  const int64_t Hop = firstHop(Jump);
  try {
    take(Hop, Stops);
  } catch (const Withheld &Why) {
    // The whole jump may fill a grid that its first hop does not.
    if (Hop == Jump || Why.Reason != CellsNeedRelaxed.Reason ||
        secondsFor(Jump) > History.MostSeconds)
      throw;
    take(Jump, Stops);
  }
}

void Skipper::skipToSteadyState() {
  // Steps beyond the offer could not be taken back after a failure.
  if (Offer.steps < Loop.warm_up)
    throw Declined{STENCILC_STEPPING_WINS};
  warmUp();
  checkUnweightedWalls();
  Call.emplace(Plan, State);
  Call->commit(steadyState(*Call));

  // A steady state stands for any number of steps that ends in its phase. A
  // loop that runs until it converges ends by its own test.
  int64_t Steps = Loop.cool_down;
  const int64_t End = Offer.stops
                          ? std::min<int64_t>(Attempt.Done + Steps, Offer.steps)
                          : Offer.steps;
  while ((End - Steps) % Loop.period)
    ++Steps;
  coolDown(Attempt.Done, Steps, End);
}

void Skipper::run() {
  for (int Axis = Shape.FirstAxis; Axis < Rank; ++Axis)
    if (Shape.Extent[Axis] < Loop.least_extent)
      throw Declined{STENCILC_NO_METHOD};
  Offer.steady ? skipToSteadyState() : skipFiniteSteps();
}

/// Null if there is no memory for it.
static OfferHistory *historyOf(stencilc_skip &Offer,
                               stencilc_describer *Region) {
  if (!Offer.cache) {
    Offer.cache = new (std::nothrow) OfferHistory{{Region, Offer}};
    Offer.release = [](void *Cache) {
      delete static_cast<OfferHistory *>(Cache);
    };
  }
  return static_cast<OfferHistory *>(Offer.cache);
}

} // namespace stencilc::spectral

using namespace stencilc::spectral;

void stencilc_skip_loop(stencilc_attempt *Attempt, const stencilc_loop *Loop) {
  try {
    const stencilc_status Status =
        statusOf([&] { Skipper(*Attempt, *Loop).run(); });
    Attempt->Reason =
        Status == STENCILC_OK ? nullptr : stencilc_status_name(Status);
  } catch (const Withheld &Why) {
    Attempt->Reason = Why.Reason;
  } catch (const Interrupted &) {
    Attempt->Reason = "interrupted";
    Attempt->History.MostSeconds = SliceSeconds;
    // Shorter jumps can follow at once, but a search cannot be cut short.
    Attempt->Spent = Attempt->Offer.stops ? SliceSeconds : 0;
  }
}

long long stencilc_skip_steps(stencilc_skip *Offer,
                              stencilc_describer *Describe) {
  QuietArithmetic Quiet;
  OfferHistory *History = historyOf(*Offer, Describe);
  if (!History) {
    Offer->reason = stencilc_status_name(STENCILC_OUT_OF_MEMORY);
    return 0;
  }
  // Jumps grow again for as long as no signal comes.
  History->MostSeconds *= 1.1;
  stencilc_attempt Attempt{*Offer, *History, Quiet};
  BackOff &Pace = History->Pace;
  if (Pace.allowsAttempt())
    Describe(Offer->block, &Attempt);
  else
    Attempt.Reason = Pace.reason();
  if (Attempt.Reason)
    Pace.declined(*Offer, Attempt.Reason, Attempt.Spent);
  else
    Pace.succeeded();
  Offer->reason = Pace.reason();
  return Attempt.Done;
}
