// A region's offer to skip steps. A few computed steps first bring the ghosts
// in line with their rules; the jump replaces the state; and a few more
// computed steps fill every other buffer. compiler/analysis/LevelModel.cpp
// proves, for each region, that this sequence leaves what the loop would.
#include "spectral/Solver.h"
#include "spectral/Walls.h"

#include <bit>

namespace stencilc::spectral {

static void check(stencilc_status Status) {
  if (Status != STENCILC_OK)
    throw Declined{Status};
}

/// The offer's plan, made anew unless the problem is as it was.
static stencilc_plan &planFor(stencilc_skip &Offer, stencilc_problem Given) {
  const bool Ours =
      Offer.forced == STENCILC_FFT || Offer.forced == STENCILC_CHEBYSHEV;
  Given.method = Ours ? Offer.forced : STENCILC_ORIGINAL;
  Given.threads = Offer.threads;
  Given.team = Offer.team;
  auto *Plan = static_cast<stencilc_plan *>(Offer.cache);
  if (Plan && Plan->Step == importProblem(Given))
    return *Plan;
  stencilc_plan_destroy(Plan);
  Offer.cache = nullptr;
  check(stencilc_plan_create(&Given, &Plan));
  Offer.cache = Plan;
  Offer.release = [](void *Cache) {
    stencilc_plan_destroy(static_cast<stencilc_plan *>(Cache));
  };
  return *Plan;
}

/// The last of [Lo, Hi] for which `Holds`, given that it holds up to there.
template <typename Function>
static int64_t lastWhere(int64_t Lo, int64_t Hi, Function Holds) {
  while (Lo < Hi) {
    const int64_t Middle = Hi - (Hi - Lo) / 2;
    if (Holds(Middle))
      Lo = Middle;
    else
      Hi = Middle - 1;
  }
  return Lo;
}

namespace {

class Skipper {
public:
  Skipper(stencilc_skip &Offer, const stencilc_loop &Loop)
      : Offer(Offer), Loop(Loop), State(*Loop.state),
        Plan(planFor(Offer, *Loop.problem)), Shape(Plan.Step),
        Reduced(Loop.reduction_count) {
    State.step = int64_t(Loop.warm_up) * Loop.sweeps;
    State.step_seconds = Offer.forced == STENCILC_ORIGINAL
                             ? Offer.step_seconds / Loop.sweeps
                             : 0;
    Shape.Taps.clear();
    for (const Point &Offset : Shape.Named)
      Shape.Taps.push_back({Offset, 1});
  }

  /// Keeps `Done` up to date, for when it declines.
  void run(int64_t &Done);

private:
  /// The jump that leaves room to cool down within the next `Steps` steps.
  int64_t jumpWithin(int64_t Steps) const;
  bool warmUp(int64_t &Done);
  void checkUnweightedWalls() const;
  int64_t stepsWithoutPause();
  std::vector<std::pair<Point, double>> drivenCells(int64_t Jump);
  void setGhosts(const Field &Level) const;

  stencilc_skip &Offer;
  const stencilc_loop &Loop;
  stencilc_state State;
  stencilc_plan &Plan;
  /// The problem with every tap that the loop has, those of weight 0 too.
  Problem Shape;
  std::vector<stencilc_value> Reduced;
};

} // namespace

int64_t Skipper::jumpWithin(int64_t Steps) const {
  const int64_t Room =
      std::min(Steps - Loop.cool_down, Forever / 2 / Loop.sweeps);
  if (Room < Loop.period)
    throw Declined{STENCILC_STEPPING_WINS};
  return Room - Room % Loop.period;
}

/// False if the loop pauses meanwhile.
bool Skipper::warmUp(int64_t &Done) {
  const bool MayPause = Offer.stops && !Offer.steady;
  while (Done < Loop.warm_up && !Offer.paused) {
    Offer.compute(&Offer, Offer.block, Done, 1,
                  MayPause ? Reduced.data() : nullptr);
    Offer.paused = MayPause && Offer.stops(Offer.block, Done, Reduced.data());
    ++Done;
  }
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

// The compiler has shown that a step is the likelier to pause the later it is
// and the smaller its change. So the test is turned into a last step and a
// limit by bisection; doubles that are not negative order as their bits do.
int64_t Skipper::stepsWithoutPause() {
  const auto Stops = [&](int64_t Step, double Change) {
    Reduced[Loop.change].f = Change;
    return Offer.stops(Offer.block, Step, Reduced.data()) != 0;
  };
  constexpr double Huge = std::numeric_limits<float>::max();
  const int64_t Last =
      lastWhere(Loop.warm_up - 1, Offer.steps - 1,
                [&](int64_t Step) { return !Stops(Step, Huge); });
  const int64_t Most = Last + 1 - Loop.warm_up;
  if (Most == 0 || !Stops(Last, 0))
    return Most;
  const int64_t Limit =
      lastWhere(0, std::bit_cast<int64_t>(Huge), [&](int64_t Bits) {
        return Stops(Last, std::bit_cast<double>(Bits));
      });
  long long Count = 0;
  check(stencilc_plan_count(&Plan, &State, std::bit_cast<double>(Limit),
                            std::min(Most, Forever / Loop.sweeps) * Loop.sweeps,
                            &Count));
  return Count / Loop.sweeps;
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

void Skipper::run(int64_t &Done) {
  for (int Axis = Shape.FirstAxis; Axis < Rank; ++Axis)
    if (Shape.Extent[Axis] < Loop.least_extent)
      throw Declined{STENCILC_NO_METHOD};
  int64_t Jump = 0;
  if (!Offer.steady) {
    Jump = jumpWithin(Offer.steps - Loop.warm_up);
    Solver Call(Plan, State);
    const int64_t Steps = Jump * Loop.sweeps;
    Call.requireWorthwhile(Call.job(Steps), Call.steppingSeconds(Steps));
  } else if (Offer.steps < Loop.warm_up) {
    // Steps beyond the offer could not be taken back after a failure.
    throw Declined{STENCILC_STEPPING_WINS};
  }
  if (!warmUp(Done))
    return;

  checkUnweightedWalls();
  const Field Current = importField(Shape, State.current);
  int64_t CoolDown = Loop.cool_down;
  if (Offer.steady) {
    check(stencilc_plan_steady(&Plan, &State));
  } else {
    if (Offer.stops)
      Jump = jumpWithin(stepsWithoutPause());
    const auto Driven = drivenCells(Jump);
    check(stencilc_plan_advance(&Plan, &State, Jump * Loop.sweeps));
    for (const auto &[X, Value] : Driven)
      Current.set(X, Value);
  }
  setGhosts(Current);

  int64_t End = Done + Jump + CoolDown;
  if (Offer.steady) {
    // A steady state stands for any number of steps that ends in its phase. A
    // loop that runs until it converges ends by its own test.
    End = Offer.stops ? std::min<int64_t>(End, Offer.steps) : Offer.steps;
    while ((End - CoolDown) % Loop.period)
      ++CoolDown;
  }
  if (CoolDown > 0)
    Offer.compute(&Offer, Offer.block, Done + Jump, CoolDown, nullptr);
  Done = End;
  Offer.used = stencilc_plan_method(&Plan);
}

} // namespace stencilc::spectral

long long stencilc_skip_steps(stencilc_skip *Offer, const stencilc_loop *Loop) {
  using namespace stencilc::spectral;
  int64_t Done = 0;
  const stencilc_status Status =
      statusOf([&] { Skipper(*Offer, *Loop).run(Done); });
  if (Status != STENCILC_OK)
    Offer->reason = stencilc_status_name(Status);
  return Done;
}
