#include "analysis/ModelGrid.h"

#include "ir/Affine.h"
#include "ir/Text.h"

#include <algorithm>

namespace stencilc::analysis {

using namespace ir;
using Role = ModelStore::Role;

/// Coordinates may lie this far from an end of the interior.
constexpr int64_t Farthest = 10;

Offsets ModelAccess::cellFor(const Offsets &Point) const {
  Offsets Cell{};
  for (int Number = 0; Number < MaxAxes; ++Number) {
    const auto &[Kind, Offset, Lo, Hi, Mirrors] = At[Number];
    int64_t X = Point[Number] + Offset;
    if (Kind == Index::Form::Fixed)
      X = Lo;
    else if (Kind == Index::Form::Clamped && X < Lo)
      X = Mirrors[0] ? 2 * Lo - X : Lo;
    else if (Kind == Index::Form::Clamped && X >= Hi)
      X = Mirrors[1] ? 2 * (Hi - 1) - X : std::max(Lo, Hi - 1);
    else if (Kind == Index::Form::Wrapped)
      X += X < Lo ? Hi - Lo : X >= Hi ? Lo - Hi : 0;
    Cell[Number] = X;
  }
  return Cell;
}

size_t ModelGrid::cells() const {
  return (Extent[0] + 2 * Halo[0]) * (Extent[1] + 2 * Halo[1]) *
         (Extent[2] + 2 * Halo[2]);
}

size_t ModelGrid::index(const Offsets &Cell) const {
  size_t Index = 0;
  for (int Axis = 0; Axis < MaxAxes; ++Axis)
    Index = Index * (Extent[Axis] + 2 * Halo[Axis]) + Cell[Axis] + Halo[Axis];
  return Index;
}

bool ModelGrid::isInterior(const Offsets &Cell) const {
  for (int Axis = 0; Axis < MaxAxes; ++Axis)
    if (Cell[Axis] < 0 || Cell[Axis] >= Extent[Axis])
      return false;
  return true;
}

namespace {

/// Translates stages for a given extent, and notes how large that must be.
class Translator {
public:
  Translator(const Region &R, const Stage &Sweep, int64_t Extent)
      : R(R), Sweep(Sweep), Extent(Extent) {}

  void translate(const Stage &S, ModelStage &Out);

  bool Failed = false;
  /// How far into the interior any edge reaches, and any offset.
  int64_t Inward = 0, Radius = 0;
  bool Folds = false;

private:
  struct Place {
    bool High;
    int64_t X;
  };
  Place place(int Axis, Expr Coordinate, int64_t Plus = 0);
  ModelAccess translate(const Stage &S, const Access &Element);

  const Region &R;
  const Stage &Sweep;
  int64_t Extent;
};

} // namespace

Translator::Place Translator::place(int Axis, Expr Coordinate, int64_t Plus) {
  const Range &Interior = Sweep.Domain[Axis];
  const auto From = [&](const Bound &End) {
    const std::optional<int64_t> Distance =
        constantDifference(Coordinate, End.Start);
    return Distance ? *Distance + Plus : Farthest + 1;
  };
  const int64_t FromLo = From(Interior.Lo), FromHi = From(Interior.Hi);
  const bool High = std::abs(FromHi) < std::abs(FromLo);
  const int64_t Distance = High ? FromHi : FromLo;
  if (std::abs(Distance) > Farthest) {
    Failed = true;
    return {};
  }
  Inward = std::max(Inward, High ? -Distance : Distance);
  return {High, High * Extent + Distance};
}

ModelAccess Translator::translate(const Stage &S, const Access &Element) {
  ModelAccess Out{Element.Buffer};
  for (int Axis = 0; Axis < R.Axes; ++Axis) {
    const Index &At = Element.At[Axis];
    ModelAccess::Axis &To = Out.At[Axis] = {At.Kind, At.Offset};
    if (At.Lo)
      To.Lo = place(Axis, At.Lo).X;
    if (At.Hi)
      To.Hi = place(Axis, At.Hi).X;
    Folds = Folds || At.Kind != Index::Form::Plain;
    if (At.Kind == Index::Form::Fixed)
      continue;
    // On a grid of constant size an edge reaches the other by an offset.
    const Range &Own = S.Domain[Axis];
    const Place Start = place(Axis, Own.Lo.Start);
    if (At.Kind == Index::Form::Plain &&
        Start.High == place(Axis, Own.Hi.Start).High)
      To.Offset = place(Axis, Own.Lo.Start, At.Offset).X - Start.X;
    else
      Radius = std::max(Radius, std::abs(At.Offset));
  }
  return Out;
}

void Translator::translate(const Stage &S, ModelStage &Out) {
  Out.Hi = {1, 1, 1};
  for (int Axis = 0; Axis < R.Axes; ++Axis) {
    Out.Lo[Axis] = place(Axis, S.Domain[Axis].Lo.Start).X;
    Out.Hi[Axis] = place(Axis, S.Domain[Axis].Hi.Start).X;
  }
  for (size_t Number = 0; Number < S.Stores.size(); ++Number) {
    ModelStore &To = Out.Stores[Number];
    To.To = translate(S, S.Stores[Number].Element);
    To.Loads.clear();
    for (const auto &[Load, Weight] : To.Form.Weights)
      To.Loads.push_back(translate(S, Load->Element));
  }
}

static std::vector<Offsets> pointsOf(const Stage &S, const ModelStage &Box) {
  std::vector<Offsets> Points = {Offsets{}};
  for (const auto &[Axis, Descending] : S.Order) {
    std::vector<Offsets> Longer;
    for (Offsets Point : Points)
      for (int64_t X = Box.Lo[Axis]; X < Box.Hi[Axis]; ++X) {
        Point[Axis] = Descending ? Box.Lo[Axis] + Box.Hi[Axis] - 1 - X : X;
        Longer.push_back(Point);
      }
    Points = std::move(Longer);
  }
  return Points;
}

static std::optional<NotApplicable> checkShapes(const Region &R) {
  std::optional<Type> Cell;
  for (size_t Number = 0; Number < R.Buffers.size(); ++Number) {
    const Buffer &B = R.Buffers[Number];
    if (!isWritten(R, Number))
      continue;
    if (B.StepStride || B.ItemStride)
      return NotApplicable{cat("'", B.Name, "' keeps a value from every step")};
    if (!isReal(B.Element))
      return NotApplicable{cat("'", B.Name, "' holds integers")};
    if (Cell.value_or(B.Element) != B.Element)
      return NotApplicable{"the written arrays differ in type"};
    if (std::count(B.Stride.begin(), B.Stride.begin() + R.Axes, nullptr) ||
        B.TableAxes >= R.Axes)
      return NotApplicable{
          cat("'", B.Name, "' is written but is not a whole grid")};
    Cell = B.Element;
  }
  for (const Stage &S : R.Stages) {
    const bool Moves = std::ranges::any_of(S.Domain, [](const Range &Of) {
      return Of.Lo.PerStep || Of.Hi.PerStep;
    });
    if (!S.Stores.empty() && (S.Points || !S.Congruences.empty() || Moves))
      return NotApplicable{cat("the stage at line ", S.Where.Line,
                               " does not cover one box in every step")};
  }
  return std::nullopt;
}

static Result<ModelStore> classify(const Region &R, const Store &S) {
  ModelStore Out;
  if (!S.Condition && !readsState(R, S.Value)) {
    Out.Kind = variation(R, S.Value) & (WithStep | WithCarried)
                   ? Role::Driven
                   : Role::Constant;
    return Out;
  }
  Result<LinearStore> Form = linearize(R, S);
  if (const auto *Why = std::get_if<NotApplicable>(&Form))
    return *Why;
  Out.Form = std::get<LinearStore>(std::move(Form));
  Out.Kind =
      !S.Condition && S.Value->Kind == Op::Load ? Role::Copy : Role::Sweep;
  return Out;
}

/// Gives the model its size, and the stages their coordinates.
static std::optional<NotApplicable> layOut(const Region &R, ModelGrid &Model) {
  // The first pass finds the extent that the second uses.
  int64_t Extent = 0;
  for (int Pass = 0; Pass < 2; ++Pass) {
    Translator Into(R, R.Stages[Model.FirstSweep], Extent);
    for (size_t Number = 0; Number < R.Stages.size(); ++Number) {
      const Stage &S = R.Stages[Number];
      if (S.Points)
        continue;
      Into.translate(S, Model.Stages[Number]);
      if (Into.Failed || Into.Radius > Farthest)
        return NotApplicable{
            cat("the stage at line ", S.Where.Line,
                " is neither a sweep nor an edge of the grid")};
    }
    std::fill_n(Model.Extent.begin(), R.Axes, Extent);
    Extent = 2 * std::max<int64_t>(1, Into.Inward + Into.Radius) + 1;
    if (Into.Folds || Into.Inward > 0)
      Model.LeastExtent = 2 * Into.Inward + Into.Radius + 1;
  }
  for (size_t Number = 0; Number < R.Stages.size(); ++Number) {
    ModelStage &Own = Model.Stages[Number];
    Own.Points = pointsOf(R.Stages[Number], Own);
    for (const ModelStore &Store : Own.Stores) {
      std::vector<ModelAccess> All = Store.Loads;
      All.push_back(Store.To);
      for (const ModelAccess &Element : All)
        for (const Offsets &Point : Own.Points)
          for (int Axis = 0; Axis < R.Axes; ++Axis)
            for (const int64_t X : {Element.cellFor(Point)[Axis],
                                    Point[Axis] + Element.At[Axis].Offset})
              Model.Halo[Axis] =
                  std::max({Model.Halo[Axis], -X, X - Model.Extent[Axis] + 1});
    }
  }
  return std::nullopt;
}

Result<ModelGrid> buildModel(const Region &R,
                             const std::vector<PerWall<bool>> &Mirrors) {
  if (std::optional<NotApplicable> Why = checkShapes(R))
    return *Why;
  ModelGrid Model;
  Model.Source = &R;
  for (const Stage &S : R.Stages) {
    ModelStage &Own = Model.Stages.emplace_back();
    for (const Store &Assignment : S.Stores) {
      Result<ModelStore> Kind = classify(R, Assignment);
      if (const auto *Why = std::get_if<NotApplicable>(&Kind))
        return *Why;
      Own.Stores.push_back(std::get<ModelStore>(std::move(Kind)));
    }
    const auto Count =
        std::ranges::count(Own.Stores, Role::Sweep, &ModelStore::Kind);
    if (Count > 1)
      return NotApplicable{"it updates several fields"};
    if (Count && Model.Sweeps++ == 0)
      Model.FirstSweep = Model.Stages.size() - 1;
  }
  if (Model.Sweeps == 0)
    return NotApplicable{"no stage combines cells"};
  if (std::optional<NotApplicable> Why = layOut(R, Model))
    return *Why;
  for (size_t Number = 0; Number < Mirrors.size(); ++Number)
    for (ModelStore &Store : Model.Stages[Number].Stores)
      for (ModelAccess &Load : Store.Loads)
        for (int Axis = 0; Axis < R.Axes; ++Axis)
          Load.At[Axis].Mirrors = Mirrors[Number][Axis];
  for (const ModelStage &Own : Model.Stages)
    for (const ModelStore &Store : Own.Stores)
      if (Store.Kind == Role::Sweep &&
          (Own.Lo != Offsets{} || Own.Hi != Model.Extent ||
           Store.To.cellFor({}) != Offsets{}))
        return NotApplicable{"parts of the grid have updates of their own"};
  return Model;
}

static uint64_t hashOf(std::initializer_list<uint64_t> Parts) {
  uint64_t Hash = 0;
  for (const uint64_t Part : Parts) {
    Hash = (Hash + Part + 1) * 0x9e3779b97f4a7c15;
    Hash = (Hash ^ Hash >> 32) * 0xd6e8feb86659fd93;
    Hash ^= Hash >> 32;
  }
  return Hash;
}

uint64_t termHash(Expr Weight, uint64_t Value) {
  return hashOf({Weight->Id, Value});
}

uint64_t pointHash(const ModelGrid &Model, const Offsets &Point) {
  return hashOf({Model.index(Point)});
}

Memory initialMemory(const ModelGrid &Model) {
  Memory Cells(Model.Source->Buffers.size());
  for (size_t Buffer = 0; Buffer < Cells.size(); ++Buffer)
    if (isWritten(*Model.Source, Buffer))
      for (size_t Cell = 0; Cell < Model.cells(); ++Cell)
        Cells[Buffer].push_back({hashOf({0, Buffer, Cell})});
  return Cells;
}

Symbol assigned(const ModelGrid &Model, int Stage, int Store, int Step,
                const Offsets &Point) {
  const bool Driven = Model.Stages[Stage].Stores[Store].Kind == Role::Driven;
  Symbol Value{
      hashOf({uint64_t(Stage), uint64_t(Store), uint64_t(Driven ? Step : 0),
              uint64_t(Point[0]), uint64_t(Point[1]), uint64_t(Point[2])})};
  if (Driven) {
    Value.Stage = Stage;
    Value.Store = Store;
    Value.Step = Step;
  }
  return Value;
}

const Symbol &read(const ModelGrid &Model, const Memory &Cells, int Step,
                   const ModelAccess &From, const Offsets &Point) {
  return Cells[storageAt(*Model.Source, From.Buffer, Step)]
              [Model.index(From.cellFor(Point))];
}

void runStep(const ModelGrid &Model, Memory &Cells, int Step,
             const Watcher &Watch) {
  std::vector<int> Storage(Cells.size());
  for (size_t Buffer = 0; Buffer < Cells.size(); ++Buffer)
    Storage[Buffer] = storageAt(*Model.Source, Buffer, Step);
  const auto At = [&](const ModelAccess &Element,
                      const Offsets &Point) -> Symbol & {
    return Cells[Storage[Element.Buffer]][Model.index(Element.cellFor(Point))];
  };
  int Level = Step * Model.Sweeps;
  for (int Stage = 0; Stage < std::ssize(Model.Stages); ++Stage) {
    const std::vector<ModelStore> &Stores = Model.Stages[Stage].Stores;
    Level += std::ranges::count(Stores, Role::Sweep, &ModelStore::Kind);
    std::vector<Symbol> Values(Stores.size());
    for (const Offsets &Point : Model.Stages[Stage].Points) {
      for (size_t Number = 0; Number < Stores.size(); ++Number) {
        const ModelStore &Store = Stores[Number];
        if (Store.Kind == Role::Copy) {
          Values[Number] = At(Store.Loads[0], Point);
        } else if (Store.Kind == Role::Sweep) {
          Values[Number] = {pointHash(Model, Point), Level, Point};
          auto Load = Store.Loads.begin();
          for (const auto &[Element, Weight] : Store.Form.Weights)
            Values[Number].Hash += termHash(Weight, At(*Load++, Point).Hash);
        } else {
          Values[Number] = assigned(Model, Stage, Number, Step, Point);
        }
      }
      if (Watch)
        Watch(Stage, Point, Cells, Values);
      for (size_t Number = 0; Number < Stores.size(); ++Number)
        At(Stores[Number].To, Point) = Values[Number];
    }
  }
}

} // namespace stencilc::analysis
