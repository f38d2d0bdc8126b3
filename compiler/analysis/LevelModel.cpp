#include "analysis/LevelModel.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace stencilc::analysis {

using namespace ir;

/// The runtime's limit.
constexpr size_t MostWallBuffers = 4;

/// A multiple of the rotation in which any value has passed through a few
/// buffers. No warm-up or cool-down is longer.
static int settlingSteps(const ModelGrid &Model) {
  const int Period = rotationPeriod(*Model.Source);
  return (3 + Period - 1) / Period * Period;
}

History recordHistory(const ModelGrid &Model) {
  History Run{{initialMemory(Model)}, settlingSteps(Model)};
  for (int Step = 0; Step < 3 * Run.Settled; ++Step) {
    Run.Tops.push_back(Run.Tops.back());
    runStep(Model, Run.Tops.back(), Step);
  }
  return Run;
}

static Offsets combined(const Offsets &A, const Offsets &B) {
  return {A[0] + B[0], A[1] + B[1], A[2] + B[2]};
}

/// Where a read at `X` lands, as `enum stencilc_wall` says.
static int64_t resolve(Wall Kind, int64_t X, int64_t Extent) {
  const bool High = X >= Extent;
  if (Kind == Wall::Fixed || (X >= 0 && !High))
    return X;
  if (Kind == Wall::Periodic)
    return High ? X - Extent : X + Extent;
  const int64_t Gap = Kind == Wall::Copy;
  return High ? 2 * Extent - 2 + Gap - X : -Gap - X;
}

static Offsets resolve(const ModelGrid &Model, const LevelStorage &Storage,
                       Offsets Cell) {
  for (int Axis = 0; Axis < MaxAxes; ++Axis)
    Cell[Axis] = resolve(Storage.Walls[Axis][Cell[Axis] > 0], Cell[Axis],
                         Model.Extent[Axis]);
  return Cell;
}

static const ModelStore *sweepOf(const ModelStage &Stage) {
  const auto Found = std::ranges::find(Stage.Stores, ModelStore::Role::Sweep,
                                       &ModelStore::Kind);
  return Found == Stage.Stores.end() ? nullptr : &*Found;
}

namespace {

/// What the sweeps of one turn of the rotation are seen to read.
class Observer {
public:
  explicit Observer(const ModelGrid &Model) : Model(Model) {
    Form.Axes = Model.Source->Axes;
    Form.Stage = Model.FirstSweep;
    Form.Storage.Sweeps = Model.Sweeps;
    Form.Storage.LeastExtent = Model.LeastExtent;
    Form.Storage.Driven.resize(Model.Sweeps);
    for (int Axis = 0; Axis < MaxAxes; ++Axis)
      Middle[Axis] = Model.Extent[Axis] / 2;
  }

  /// `Level` is the latest one before this sweep.
  void see(const ModelStore &Sweep, int Step, int Level, const Offsets &Point,
           const Memory &Cells);
  Result<LinearForm> finish();

private:
  void seeTaps(const ModelStore &Sweep, int Step, int Level,
               const Memory &Cells);
  void seeWall(const ModelAccess &Load, const Offsets &Point,
               const Symbol &Value);

  const ModelGrid &Model;
  Offsets Middle{};
  LinearForm Form;
  std::set<Expr, ById> Gains;
  std::optional<NotApplicable> Fault;
};

} // namespace

void Observer::seeTaps(const ModelStore &Sweep, int Step, int Level,
                       const Memory &Cells) {
  std::vector<Tap> Taps;
  std::optional<int> Latest;
  auto Load = Sweep.Loads.begin();
  for (const auto &[Element, Weight] : Sweep.Form.Weights) {
    const int Found = read(Model, Cells, Step, *Load, Middle).Level;
    const Tap &Own = Taps.emplace_back(
        Offsets{Load->At[0].Offset, Load->At[1].Offset, Load->At[2].Offset},
        Level - Found, Weight);
    if (Own.Age < 0)
      Fault = {"it updates in place, so a point reads its own step"};
    else if (Own.Age > 1 || (Own.Age == 1 && Own.Offset != Offsets{}))
      Fault = {"it reads more than the latest level and its own older value"};
    else if (Own.Age == 0 && (!Latest || Own.Offset != Offsets{}))
      Latest = storageAt(*Model.Source, Load->Buffer, Step);
    ++Load;
  }
  std::ranges::sort(Taps, {}, [](const Tap &T) {
    return std::tuple(T.Age, T.Offset, T.Weight->Id);
  });
  if (!Fault && !Latest)
    Fault = {"it does not read the latest level"};
  if (!Form.Taps.empty() &&
      (Taps != Form.Taps || Sweep.Form.Source != Form.Source))
    Fault = {"its sweeps differ in their weights"};
  Form.Taps = std::move(Taps);
  Form.Source = Sweep.Form.Source;
  if (Expr Gain = Sweep.Form.Gain; Gain && Gains.insert(Gain).second)
    Form.Gain = Form.Gain ? binary(Op::Add, Form.Gain, Gain) : Gain;
  Form.Storage.WallBuffers.push_back(Latest.value_or(0));
}

void Observer::seeWall(const ModelAccess &Load, const Offsets &Point,
                       const Symbol &Value) {
  for (int Axis = 0; Value.Level >= 0 && Axis < MaxAxes; ++Axis) {
    const int64_t X = Point[Axis] + Load.At[Axis].Offset;
    if (X >= 0 && X < Model.Extent[Axis])
      continue;
    for (const Wall Kind : {Wall::Copy, Wall::Mirror, Wall::Periodic})
      if (resolve(Kind, X, Model.Extent[Axis]) == Value.Point[Axis]) {
        Form.Storage.Walls[Axis][X > 0] = Kind;
        Form.Storage.Ghosts[Axis][X > 0] |= Load.cellFor(Point)[Axis] == X;
      }
  }
}

void Observer::see(const ModelStore &Sweep, int Step, int Level,
                   const Offsets &Point, const Memory &Cells) {
  if (Point == Middle)
    seeTaps(Sweep, Step, Level, Cells);
  std::vector<WallStore> &Driven = Form.Storage.Driven[Level % Model.Sweeps];
  for (const ModelAccess &Load : Sweep.Loads) {
    const Symbol &Value = read(Model, Cells, Step, Load, Point);
    seeWall(Load, Point, Value);
    const WallStore Writer = {Value.Stage, Value.Store, Step - Value.Step};
    if (Value.Stage >= 0 && !std::ranges::count(Driven, Writer))
      Driven.push_back(Writer);
  }
}

/// Whether the runtime's array for driven walls holds all that a store sets.
static bool fitsHalo(const ModelGrid &Model, const LinearForm &Form,
                     const WallStore &Writer) {
  int64_t Halo = 0;
  for (const Tap &T : Form.Taps)
    for (const int64_t Offset : T.Offset)
      Halo = std::max(Halo, std::abs(Offset));
  const ModelStage &Stage = Model.Stages[Writer.Stage];
  for (const Offsets &Point : Stage.Points) {
    const Offsets Cell = Stage.Stores[Writer.Store].To.cellFor(Point);
    for (int Axis = 0; Axis < MaxAxes; ++Axis)
      if (Cell[Axis] < -Halo || Cell[Axis] >= Model.Extent[Axis] + Halo)
        return false;
  }
  return true;
}

Result<LinearForm> Observer::finish() {
  if (Fault)
    return *Fault;
  LevelStorage &Storage = Form.Storage;
  for (std::array<Wall, 2> &Ends : Storage.Walls)
    if (std::ranges::count(Ends, Wall::Periodic))
      Ends = {Wall::Periodic, Wall::Periodic};

  std::vector<int> &Ring = Storage.WallBuffers;
  size_t Period = 1;
  while (Ring.size() % Period ||
         !std::equal(Ring.begin() + Period, Ring.end(), Ring.begin()))
    ++Period;
  Ring.resize(Period);
  if (Period > MostWallBuffers)
    return NotApplicable{"its levels pass through more than four arrays"};

  for (std::vector<WallStore> &Writers : Storage.Driven) {
    std::ranges::sort(Writers, {}, [](const WallStore &Of) {
      return std::tuple(-Of.Lag, Of.Stage, Of.Store);
    });
    for (const WallStore &Writer : Writers)
      if (!fitsHalo(Model, Form, Writer))
        return NotApplicable{"it drives cells that no point reads"};
  }
  if (std::ranges::all_of(Storage.Driven, &std::vector<WallStore>::empty))
    Storage.Driven.clear();
  return Form;
}

namespace {

/// What runtime/spectral/FastForward.cpp does between warming up and cooling
/// down.
class Rehearsal {
public:
  Rehearsal(const ModelGrid &Model, const LinearForm &Form, Memory Start)
      : Model(Model), Form(Form), Storage(Form.Storage),
        Cells(std::move(Start)) {}
  Memory jump(int Steps);

private:
  void drive(int Sweep);
  const Symbol &wallAt(int Sweep, size_t Cell) const;
  void setOutside(int Sweep);

  const ModelGrid &Model;
  const LinearForm &Form;
  const LevelStorage &Storage;
  Memory Cells;
  std::map<size_t, Symbol> Driven;
};

} // namespace

void Rehearsal::drive(int Sweep) {
  if (Storage.Driven.empty())
    return;
  for (const auto &[Stage, Store, Lag] : Storage.Driven[Sweep % Model.Sweeps])
    for (const Offsets &Point : Model.Stages[Stage].Points)
      Driven[Model.index(Model.Stages[Stage].Stores[Store].To.cellFor(Point))] =
          assigned(Model, Stage, Store, Sweep / Model.Sweeps - Lag, Point);
}

const Symbol &Rehearsal::wallAt(int Sweep, size_t Cell) const {
  const auto Found = Driven.find(Cell);
  if (Found != Driven.end())
    return Found->second;
  return Cells[Storage.WallBuffers[Sweep % Storage.WallBuffers.size()]][Cell];
}

void Rehearsal::setOutside(int Sweep) {
  std::vector<Symbol> &Level = Cells[Storage.Current];
  Driven.clear();
  drive(Sweep);
  for (const bool Ghosts : {false, true})
    for (const Tap &T : Form.Taps)
      for (const Offsets &Point : Model.interior()) {
        Offsets Ghost = combined(Point, T.Offset);
        const Offsets From = resolve(Model, Storage, Ghost);
        for (int Axis = 0; Axis < MaxAxes; ++Axis)
          if (!Storage.Ghosts[Axis][Ghost[Axis] > 0])
            Ghost[Axis] = From[Axis];
        if (Ghosts)
          Level[Model.index(Ghost)] = Level[Model.index(From)];
        else if (!Storage.Driven.empty() && !Model.isInterior(From))
          Level[Model.index(From)] = wallAt(Sweep, Model.index(From));
      }
}

Memory Rehearsal::jump(int Steps) {
  std::array Levels = {Cells[Storage.Current],
                       Cells[Storage.Previous.value_or(Storage.Current)]};
  const int First = Storage.WarmUp * Model.Sweeps;
  const int End = First + Steps * Model.Sweeps;
  for (int Sweep = First; Sweep < End; ++Sweep) {
    drive(Sweep);
    for (const Offsets &Point : Model.interior()) {
      uint64_t Hash = pointHash(Model, Point);
      for (const Tap &T : Form.Taps) {
        const Offsets Cell = resolve(Model, Storage, combined(Point, T.Offset));
        const size_t Index = Model.index(Cell);
        Hash += termHash(T.Weight, Model.isInterior(Cell)
                                       ? Levels[T.Age][Index].Hash
                                       : wallAt(Sweep, Index).Hash);
      }
      Levels[1][Model.index(Point)].Hash = Hash;
    }
    std::swap(Levels[0], Levels[1]);
  }
  for (const Offsets &Point : Model.interior()) {
    const size_t Index = Model.index(Point);
    Cells[Storage.Current][Index] = Levels[0][Index];
    if (Storage.Previous)
      Cells[*Storage.Previous][Index] = Levels[1][Index];
  }
  setOutside(End);
  return std::move(Cells);
}

static bool haveSameValues(const Memory &A, const Memory &B) {
  return std::ranges::equal(A, B, [](const auto &X, const auto &Y) {
    return std::ranges::equal(X, Y, {}, &Symbol::Hash, &Symbol::Hash);
  });
}

/// The steps after a jump that make all memory right, if any do.
static std::optional<int> coolDown(const ModelGrid &Model, const History &Run,
                                   const LinearForm &Form) {
  const int Start = Form.Storage.WarmUp, End = Start + Run.Settled;
  Memory Cells = Rehearsal(Model, Form, Run.Tops[Start]).jump(Run.Settled);
  for (int Steps = 0; Steps <= Run.Settled; ++Steps) {
    if (haveSameValues(Cells, Run.Tops[End + Steps]))
      return Steps;
    runStep(Model, Cells, End + Steps);
  }
  return std::nullopt;
}

/// The buffers that hold a level of that age at the top of a step.
static std::vector<std::optional<int>> holdersOf(const ModelGrid &Model,
                                                 const History &Run, int Age) {
  std::vector<std::optional<int>> Holders;
  const Memory &Cells = Run.Tops[Run.Settled];
  const size_t Middle =
      Model.index(Model.interior()[Model.interior().size() / 2]);
  for (size_t Buffer = 0; Buffer < Cells.size(); ++Buffer)
    if (!Cells[Buffer].empty() &&
        Cells[Buffer][Middle].Level == Run.Settled * Model.Sweeps - Age)
      Holders.emplace_back(Buffer);
  return Holders;
}

static Result<LinearForm> observe(const ModelGrid &Model, const History &Run) {
  Observer Seen(Model);
  const int End = Run.Settled + rotationPeriod(*Model.Source);
  for (int Step = Run.Settled; Step < End; ++Step) {
    Memory Cells = Run.Tops[Step];
    runStep(Model, Cells, Step,
            [&](int Stage, const Offsets &Point, const Memory &Before,
                const std::vector<Symbol> &Values) {
              const ModelStage &Own = Model.Stages[Stage];
              if (const ModelStore *Sweep = sweepOf(Own))
                Seen.see(*Sweep, Step,
                         Values[Sweep - Own.Stores.data()].Level - 1, Point,
                         Before);
            });
  }
  return Seen.finish();
}

/// Whether a value can come back to where it was. If not, the walls sweep the
/// data off the small grid, and any rehearsal would end like the loop.
static bool keepsItsData(const LinearForm &Form) {
  const auto Cancel = [&](const Tap &A, const Tap &B) {
    for (int Axis = 0; Axis < MaxAxes; ++Axis)
      if (Form.Storage.Walls[Axis][0] != Wall::Periodic &&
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

Result<LinearForm> findLevels(const ModelGrid &Model, const History &Run) {
  Result<LinearForm> Guess = observe(Model, Run);
  auto *Form = std::get_if<LinearForm>(&Guess);
  if (!Form)
    return Guess;
  if (!keepsItsData(*Form))
    return NotApplicable{
        "a point reads neither itself nor two opposite neighbours"};
  LevelStorage &Storage = Form->Storage;
  const std::vector<std::optional<int>> Older =
      Form->Taps.back().Age ? holdersOf(Model, Run, 1)
                            : std::vector<std::optional<int>>(1);
  for (; Storage.WarmUp <= Run.Settled;
       Storage.WarmUp += rotationPeriod(*Model.Source))
    for (const std::optional<int> Current : holdersOf(Model, Run, 0))
      for (const std::optional<int> Previous : Older) {
        Storage.Current = *Current;
        Storage.Previous = Previous;
        if (const std::optional<int> Steps = coolDown(Model, Run, *Form)) {
          Storage.CoolDown = *Steps;
          return Guess;
        }
      }
  return NotApplicable{"its edges are not fixed, driven, insulated or periodic "
                       "walls, corners included"};
}

} // namespace stencilc::analysis
