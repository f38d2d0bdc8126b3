#include "analysis/TimeLevels.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace stencilc::analysis {

using namespace ir;

/// The runtime's limit.
constexpr size_t MostDirichletBuffers = 4;

/// At least three steps, rounded up to whole rotations of the buffers. No
/// longer warm-up or cool-down is tried.
static int settlingSteps(const SymbolicGrid &Grid) {
  const int Period = rotationPeriod(*Grid.Source);
  return (3 + Period - 1) / Period * Period;
}

ExecutionTrace recordTrace(const SymbolicGrid &Grid) {
  ExecutionTrace Trace{{initialMemory(Grid)}, settlingSteps(Grid)};
  for (int Step = 0; Step < 3 * Trace.Settled; ++Step) {
    Trace.AtStepStart.push_back(Trace.AtStepStart.back());
    runStep(Grid, Trace.AtStepStart.back(), Step);
  }
  return Trace;
}

static Offsets combined(const Offsets &A, const Offsets &B) {
  return {A[0] + B[0], A[1] + B[1], A[2] + B[2]};
}

/// The cell that a read finds under the boundary conditions.
static Offsets resolve(const SymbolicGrid &Grid, const LevelStorage &Storage,
                       Offsets Cell) {
  for (int Axis = 0; Axis < MaxAxes; ++Axis)
    Cell[Axis] = coordinateAt(Storage.Boundaries[Axis][Cell[Axis] > 0],
                              Cell[Axis], Grid.Extent[Axis]);
  return Cell;
}

static const SymbolicStore *sweepOf(const SymbolicStage &Stage) {
  const auto Match = std::ranges::find(
      Stage.Stores, SymbolicStore::Effect::Sweep, &SymbolicStore::Kind);
  return Match == Stage.Stores.end() ? nullptr : &*Match;
}

namespace {

/// Guesses the linear form from the values that the sweeps read during one
/// rotation of the buffers.
class SweepObserver {
public:
  explicit SweepObserver(const SymbolicGrid &Grid) : Grid(Grid) {
    Form.Axes = Grid.Source->Axes;
    Form.Stage = Grid.FirstSweep;
    Form.Storage.Sweeps = Grid.Sweeps;
    Form.Storage.LeastExtent = Grid.LeastExtent;
    Form.Storage.TimeDependent.resize(Grid.Sweeps);
    for (int Axis = 0; Axis < MaxAxes; ++Axis)
      Middle[Axis] = Grid.Extent[Axis] / 2;
  }

  /// `Level` is the latest one before this sweep.
  void see(const SymbolicStore &Sweep, int Step, int Level,
           const Offsets &Point, const SymbolicMemory &Cells);
  Result<LinearForm> finish();

private:
  void seeTaps(const SymbolicStore &Sweep, int Step, int Level,
               const SymbolicMemory &Cells);
  void seeBoundary(const SymbolicAccess &Load, const Offsets &Point,
                   const SymbolicValue &Value);

  const SymbolicGrid &Grid;
  Offsets Middle{};
  LinearForm Form;
  std::set<Expr, ById> Gains;
  std::optional<NotApplicable> Rejection;
};

} // namespace

void SweepObserver::seeTaps(const SymbolicStore &Sweep, int Step, int Level,
                            const SymbolicMemory &Cells) {
  std::vector<Tap> Taps;
  std::optional<int> Latest;
  auto Load = Sweep.Loads.begin();
  for (const auto &[Element, Weight] : Sweep.Form.Weights) {
    const SymbolicValue &Loaded = read(Grid, Cells, Step, *Load, Middle);
    const Tap &Term = Taps.emplace_back(
        Offsets{Load->At[0].Offset, Load->At[1].Offset, Load->At[2].Offset},
        Level - Loaded.Level, Weight);
    if (Term.Age < 0)
      Rejection = {"it updates in place, so a point reads its own step"};
    else if (Term.Age > 1 || (Term.Age == 1 && Term.Offset != Offsets{}))
      Rejection = {
          "it reads more than the latest level and its own older value"};
    // The data would drift off the small grid, and any guess be validated.
    else if (Loaded.Point != combined(Middle, Term.Offset))
      Rejection = {"a copy moves the grid between two sweeps"};
    else if (Term.Age == 0 && (!Latest || Term.Offset != Offsets{}))
      Latest = storageAt(*Grid.Source, Load->Buffer, Step);
    ++Load;
  }
  std::ranges::sort(Taps, {}, [](const Tap &T) {
    return std::tuple(T.Age, T.Offset, T.Weight->Id);
  });
  if (!Rejection && !Latest)
    Rejection = {"it does not read the latest level"};
  if (!Form.Taps.empty() &&
      (Taps != Form.Taps || Sweep.Form.Source != Form.Source))
    Rejection = {"its sweeps differ in their weights"};
  Form.Taps = std::move(Taps);
  Form.Source = Sweep.Form.Source;
  if (Expr Gain = Sweep.Form.Gain; Gain && Gains.insert(Gain).second)
    Form.Gain = Form.Gain ? binary(Op::Add, Form.Gain, Gain) : Gain;
  Form.Storage.DirichletBuffers.push_back(Latest.value_or(0));
}

/// If a load from beyond the interior finds a value that a sweep computed, the
/// point of that value tells the boundary condition.
void SweepObserver::seeBoundary(const SymbolicAccess &Load,
                                const Offsets &Point,
                                const SymbolicValue &Value) {
  for (int Axis = 0; Value.Level >= 0 && Axis < MaxAxes; ++Axis) {
    const int64_t X = Point[Axis] + Load.At[Axis].Offset;
    if (X >= 0 && X < Grid.Extent[Axis])
      continue;
    for (const BoundaryCondition Kind :
         {BoundaryCondition::Neumann, BoundaryCondition::Mirror,
          BoundaryCondition::Periodic})
      if (coordinateAt(Kind, X, Grid.Extent[Axis]) == Value.Point[Axis]) {
        Form.Storage.Boundaries[Axis][X > 0] = Kind;
        Form.Storage.Ghosts[Axis][X > 0] |= Load.elementFor(Point)[Axis] == X;
      }
  }
}

void SweepObserver::see(const SymbolicStore &Sweep, int Step, int Level,
                        const Offsets &Point, const SymbolicMemory &Cells) {
  if (Point == Middle)
    seeTaps(Sweep, Step, Level, Cells);
  std::vector<BoundaryStore> &Writers =
      Form.Storage.TimeDependent[Level % Grid.Sweeps];
  for (const SymbolicAccess &Load : Sweep.Loads) {
    const SymbolicValue &Value = read(Grid, Cells, Step, Load, Point);
    seeBoundary(Load, Point, Value);
    const BoundaryStore Writer = {Value.Stage, Value.Store, Step - Value.Step};
    if (Value.Stage >= 0 && !std::ranges::count(Writers, Writer))
      Writers.push_back(Writer);
  }
}

/// Whether the runtime's array for time-dependent Dirichlet values, whose halo
/// is the stencil's radius, holds all the cells that a store sets.
static bool fitsHalo(const SymbolicGrid &Grid, const LinearForm &Form,
                     const BoundaryStore &Writer) {
  int64_t Halo = 0;
  for (const Tap &T : Form.Taps)
    for (const int64_t Offset : T.Offset)
      Halo = std::max(Halo, std::abs(Offset));
  const SymbolicStage &Stage = Grid.Stages[Writer.Stage];
  for (const Offsets &Point : Stage.Points) {
    const Offsets Cell = Stage.Stores[Writer.Store].To.elementFor(Point);
    for (int Axis = 0; Axis < MaxAxes; ++Axis)
      if (Cell[Axis] < -Halo || Cell[Axis] >= Grid.Extent[Axis] + Halo)
        return false;
  }
  return true;
}

Result<LinearForm> SweepObserver::finish() {
  if (Rejection)
    return *Rejection;
  LevelStorage &Storage = Form.Storage;
  for (std::array<BoundaryCondition, 2> &Ends : Storage.Boundaries)
    if (std::ranges::count(Ends, BoundaryCondition::Periodic))
      Ends = {BoundaryCondition::Periodic, BoundaryCondition::Periodic};

  std::vector<int> &Cycle = Storage.DirichletBuffers;
  size_t Period = 1;
  while (Cycle.size() % Period ||
         !std::equal(Cycle.begin() + Period, Cycle.end(), Cycle.begin()))
    ++Period;
  Cycle.resize(Period);
  if (Period > MostDirichletBuffers)
    return NotApplicable{"its levels pass through more than four arrays"};

  for (std::vector<BoundaryStore> &Writers : Storage.TimeDependent) {
    std::ranges::sort(Writers, {}, [](const BoundaryStore &Of) {
      return std::tuple(-Of.Lag, Of.Stage, Of.Store);
    });
    for (const BoundaryStore &Writer : Writers)
      if (!fitsHalo(Grid, Form, Writer))
        return NotApplicable{"it sets boundary cells that no point reads"};
  }
  if (std::ranges::all_of(Storage.TimeDependent,
                          &std::vector<BoundaryStore>::empty))
    Storage.TimeDependent.clear();
  return Form;
}

namespace {

/// Does on the symbolic grid what the spectral runtime does to the arrays
/// between the warm-up and the cool-down. The two must be kept alike.
class FastForwardModel {
public:
  FastForwardModel(const SymbolicGrid &Grid, const LinearForm &Form,
                   SymbolicMemory Start)
      : Grid(Grid), Form(Form), Storage(Form.Storage), Cells(std::move(Start)) {
  }
  SymbolicMemory fastForward(int Steps);

private:
  void setTimeDependent(int Sweep);
  const SymbolicValue &dirichletValue(int Sweep, size_t Cell) const;
  void setOutside(int Sweep);

  const SymbolicGrid &Grid;
  const LinearForm &Form;
  const LevelStorage &Storage;
  SymbolicMemory Cells;
  /// The time-dependent Dirichlet values that are set, by element.
  std::map<size_t, SymbolicValue> BoundaryValues;
};

} // namespace

void FastForwardModel::setTimeDependent(int Sweep) {
  if (Storage.TimeDependent.empty())
    return;
  for (const auto &[Stage, Store, Lag] :
       Storage.TimeDependent[Sweep % Grid.Sweeps])
    for (const Offsets &Point : Grid.Stages[Stage].Points)
      BoundaryValues[Grid.index(
          Grid.Stages[Stage].Stores[Store].To.elementFor(Point))] =
          assigned(Grid, Stage, Store, Sweep / Grid.Sweeps - Lag, Point);
}

const SymbolicValue &FastForwardModel::dirichletValue(int Sweep,
                                                      size_t Cell) const {
  const auto Match = BoundaryValues.find(Cell);
  if (Match != BoundaryValues.end())
    return Match->second;
  return Cells[Storage.DirichletBuffers[Sweep %
                                        Storage.DirichletBuffers.size()]][Cell];
}

/// Sets the boundary and ghost cells of the latest level, for the given sweep.
void FastForwardModel::setOutside(int Sweep) {
  std::vector<SymbolicValue> &Level = Cells[Storage.Current];
  BoundaryValues.clear();
  setTimeDependent(Sweep);
  for (const bool Ghosts : {false, true})
    for (const Tap &T : Form.Taps)
      for (const Offsets &Point : Grid.interior()) {
        Offsets Ghost = combined(Point, T.Offset);
        const Offsets From = resolve(Grid, Storage, Ghost);
        for (int Axis = 0; Axis < MaxAxes; ++Axis)
          if (!Storage.Ghosts[Axis][Ghost[Axis] > 0])
            Ghost[Axis] = From[Axis];
        if (Ghosts)
          Level[Grid.index(Ghost)] = Level[Grid.index(From)];
        else if (!Storage.TimeDependent.empty() && !Grid.isInterior(From))
          Level[Grid.index(From)] = dirichletValue(Sweep, Grid.index(From));
      }
}

SymbolicMemory FastForwardModel::fastForward(int Steps) {
  std::array Levels = {Cells[Storage.Current],
                       Cells[Storage.Previous.value_or(Storage.Current)]};
  const int First = Storage.WarmUp * Grid.Sweeps;
  const int End = First + Steps * Grid.Sweeps;
  for (int Sweep = First; Sweep < End; ++Sweep) {
    setTimeDependent(Sweep);
    for (const Offsets &Point : Grid.interior()) {
      uint64_t Hash = pointHash(Grid, Point);
      for (const Tap &T : Form.Taps) {
        const Offsets Cell = resolve(Grid, Storage, combined(Point, T.Offset));
        const size_t Index = Grid.index(Cell);
        Hash += termHash(T.Weight, Grid.isInterior(Cell)
                                       ? Levels[T.Age][Index].Hash
                                       : dirichletValue(Sweep, Index).Hash);
      }
      Levels[1][Grid.index(Point)].Hash = Hash;
    }
    std::swap(Levels[0], Levels[1]);
  }
  for (const Offsets &Point : Grid.interior()) {
    const size_t Index = Grid.index(Point);
    Cells[Storage.Current][Index] = Levels[0][Index];
    if (Storage.Previous)
      Cells[*Storage.Previous][Index] = Levels[1][Index];
  }
  setOutside(End);
  return std::move(Cells);
}

static bool haveSameValues(const SymbolicMemory &A, const SymbolicMemory &B) {
  return std::ranges::equal(A, B, [](const auto &X, const auto &Y) {
    return std::ranges::equal(X, Y, {}, &SymbolicValue::Hash,
                              &SymbolicValue::Hash);
  });
}

/// Translation validation: the number of steps after a fast-forward at which
/// all memory is as the loop would have left it, if there is one.
static std::optional<int> coolDown(const SymbolicGrid &Grid,
                                   const ExecutionTrace &Trace,
                                   const LinearForm &Form) {
  const int Start = Form.Storage.WarmUp, End = Start + Trace.Settled;
  SymbolicMemory Cells = FastForwardModel(Grid, Form, Trace.AtStepStart[Start])
                             .fastForward(Trace.Settled);
  for (int Steps = 0; Steps <= Trace.Settled; ++Steps) {
    if (haveSameValues(Cells, Trace.AtStepStart[End + Steps]))
      return Steps;
    runStep(Grid, Cells, End + Steps);
  }
  return std::nullopt;
}

/// The buffers that hold a level of that age at the top of a step.
static std::vector<std::optional<int>>
holdersOf(const SymbolicGrid &Grid, const ExecutionTrace &Trace, int Age) {
  std::vector<std::optional<int>> Holders;
  const SymbolicMemory &Cells = Trace.AtStepStart[Trace.Settled];
  const size_t Middle = Grid.index(Grid.interior()[Grid.interior().size() / 2]);
  for (size_t Buffer = 0; Buffer < Cells.size(); ++Buffer)
    if (!Cells[Buffer].empty() &&
        Cells[Buffer][Middle].Level == Trace.Settled * Grid.Sweeps - Age)
      Holders.emplace_back(Buffer);
  return Holders;
}

static Result<LinearForm> observe(const SymbolicGrid &Grid,
                                  const ExecutionTrace &Trace) {
  SweepObserver Seen(Grid);
  const int End = Trace.Settled + rotationPeriod(*Grid.Source);
  for (int Step = Trace.Settled; Step < End; ++Step) {
    SymbolicMemory Cells = Trace.AtStepStart[Step];
    runStep(Grid, Cells, Step,
            [&](int Stage, const Offsets &Point, const SymbolicMemory &Before,
                const std::vector<SymbolicValue> &Values) {
              const SymbolicStage &Running = Grid.Stages[Stage];
              if (const SymbolicStore *Sweep = sweepOf(Running))
                Seen.see(*Sweep, Step,
                         Values[Sweep - Running.Stores.data()].Level - 1, Point,
                         Before);
            });
  }
  return Seen.finish();
}

/// Whether a value can come back to where it was. If not, the data drifts off
/// the small grid within a few steps, and even a wrong guess would be
/// validated.
static bool keepsItsData(const LinearForm &Form) {
  const auto Cancel = [&](const Tap &A, const Tap &B) {
    for (int Axis = 0; Axis < MaxAxes; ++Axis)
      if (Form.Storage.Boundaries[Axis][0] != BoundaryCondition::Periodic &&
          A.Offset[Axis] + B.Offset[Axis] != 0)
        return false;
    return true;
  };
  for (const Tap &A : Form.Taps)
    for (const Tap &B : Form.Taps)
      if (Cancel(A, B))
        return true;
  return false;
}

Result<LinearForm> findTimeLevels(const SymbolicGrid &Grid,
                                  const ExecutionTrace &Trace) {
  Result<LinearForm> Guess = observe(Grid, Trace);
  auto *Form = std::get_if<LinearForm>(&Guess);
  if (!Form)
    return Guess;
  if (!keepsItsData(*Form))
    return NotApplicable{
        "a point reads neither itself nor two opposite neighbours"};
  LevelStorage &Storage = Form->Storage;
  const std::vector<std::optional<int>> Older =
      Form->Taps.back().Age ? holdersOf(Grid, Trace, 1)
                            : std::vector<std::optional<int>>(1);
  for (; Storage.WarmUp <= Trace.Settled;
       Storage.WarmUp += rotationPeriod(*Grid.Source))
    for (const std::optional<int> Current : holdersOf(Grid, Trace, 0))
      for (const std::optional<int> Previous : Older) {
        Storage.Current = *Current;
        Storage.Previous = Previous;
        if (const std::optional<int> Steps = coolDown(Grid, Trace, *Form)) {
          Storage.CoolDown = *Steps;
          return Guess;
        }
      }
  return NotApplicable{"its boundary conditions, corners included, are not "
                       "Dirichlet, Neumann or periodic"};
}

} // namespace stencilc::analysis
