#include "analysis/SymbolicGrid.h"

#include "ir/Affine.h"
#include "ir/Text.h"

#include <algorithm>

namespace stencilc::analysis {

using namespace ir;
using Effect = SymbolicStore::Effect;

/// Coordinates may lie this far from an end of the interior.
constexpr int64_t Farthest = 10;

Offsets SymbolicAccess::elementFor(const Offsets &Point) const {
  Offsets Position{};
  for (int Number = 0; Number < MaxAxes; ++Number) {
    const auto &[Kind, Offset, Lo, Hi] = At[Number];
    Position[Number] = coordinateAt(Kind, Point[Number] + Offset, Lo, Hi);
  }
  return Position;
}

size_t SymbolicGrid::cells() const {
  return (Extent[0] + 2 * Halo[0]) * (Extent[1] + 2 * Halo[1]) *
         (Extent[2] + 2 * Halo[2]);
}

size_t SymbolicGrid::index(const Offsets &Position) const {
  size_t Index = 0;
  for (int Axis = 0; Axis < MaxAxes; ++Axis)
    Index =
        Index * (Extent[Axis] + 2 * Halo[Axis]) + Position[Axis] + Halo[Axis];
  return Index;
}

bool SymbolicGrid::isInterior(const Offsets &Position) const {
  for (int Axis = 0; Axis < MaxAxes; ++Axis)
    if (Position[Axis] < 0 || Position[Axis] >= Extent[Axis])
      return false;
  return true;
}

namespace {

/// Maps the coordinates of stages to a small grid with a given extent, and
/// notes how large the extent must be.
class GridMapper {
public:
  GridMapper(const Region &R, const Stage &Sweep, int64_t Extent)
      : R(R), Sweep(Sweep), Extent(Extent) {}

  void translate(const Stage &S, SymbolicStage &Out);

  bool Failed = false;
  /// How far any boundary update reaches into the interior, and the largest
  /// offset of a load.
  int64_t Inward = 0, Radius = 0;
  bool HasBoundaryIndex = false;

private:
  /// A coordinate of the small grid, and whether it is tied to the high end.
  struct Place {
    bool High;
    int64_t X;
  };
  Place place(int Axis, Expr Coordinate, int64_t Plus = 0);
  SymbolicAccess translate(const Stage &S, const Access &Element);

  const Region &R;
  const Stage &Sweep;
  int64_t Extent;
};

} // namespace

GridMapper::Place GridMapper::place(int Axis, Expr Coordinate, int64_t Plus) {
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

SymbolicAccess GridMapper::translate(const Stage &S, const Access &Element) {
  SymbolicAccess Out{Element.Buffer};
  for (int Axis = 0; Axis < R.Axes; ++Axis) {
    const Index &At = Element.At[Axis];
    SymbolicAccess::Axis &To = Out.At[Axis] = {At.Kind, At.Offset};
    if (At.Lo)
      To.Lo = place(Axis, At.Lo).X;
    if (At.Hi)
      To.Hi = place(Axis, At.Hi).X;
    HasBoundaryIndex = HasBoundaryIndex || At.Kind != Index::Form::Plain;
    if (At.Kind == Index::Form::Fixed)
      continue;
    // If the size is a constant, a plain offset may lead from one end of the
    // axis to the other. It then depends on the extent.
    const Range &Mapped = S.Domain[Axis];
    const Place Start = place(Axis, Mapped.Lo.Start);
    if (At.Kind == Index::Form::Plain &&
        Start.High == place(Axis, Mapped.Hi.Start).High)
      To.Offset = place(Axis, Mapped.Lo.Start, At.Offset).X - Start.X;
    else
      Radius = std::max(Radius, std::abs(At.Offset));
  }
  return Out;
}

void GridMapper::translate(const Stage &S, SymbolicStage &Out) {
  Out.Hi = {1, 1, 1};
  for (int Axis = 0; Axis < R.Axes; ++Axis) {
    Out.Lo[Axis] = place(Axis, S.Domain[Axis].Lo.Start).X;
    Out.Hi[Axis] = place(Axis, S.Domain[Axis].Hi.Start).X;
  }
  for (size_t Number = 0; Number < S.Stores.size(); ++Number) {
    SymbolicStore &To = Out.Stores[Number];
    To.To = translate(S, S.Stores[Number].Element);
    To.Loads.clear();
    for (const auto &[Load, Weight] : To.Form.Weights)
      To.Loads.push_back(translate(S, Load->Element));
  }
}

static std::vector<Offsets> pointsOf(const Stage &S, const SymbolicStage &Box) {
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
  std::optional<Type> Element;
  for (size_t Number = 0; Number < R.Buffers.size(); ++Number) {
    const Buffer &B = R.Buffers[Number];
    if (!isWritten(R, Number))
      continue;
    if (B.StepStride || B.ItemStride)
      return NotApplicable{cat("'", B.Name, "' keeps a value from every step")};
    if (!isReal(B.Element))
      return NotApplicable{cat("'", B.Name, "' holds integers")};
    if (Element.value_or(B.Element) != B.Element)
      return NotApplicable{"the written arrays differ in type"};
    if (std::count(B.Stride.begin(), B.Stride.begin() + R.Axes, nullptr) ||
        B.TableAxes >= R.Axes)
      return NotApplicable{
          cat("'", B.Name, "' is written but is not a whole grid")};
    Element = B.Element;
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

static Result<SymbolicStore> classify(const Region &R, const Store &S) {
  SymbolicStore Out;
  if (!S.Condition && !readsState(R, S.Value)) {
    Out.Kind = variation(R, S.Value) & (WithStep | WithCarried)
                   ? Effect::TimeDependent
                   : Effect::Constant;
    return Out;
  }
  Result<LinearStore> Form = linearize(R, S);
  if (const auto *Why = std::get_if<NotApplicable>(&Form))
    return *Why;
  Out.Form = std::get<LinearStore>(std::move(Form));
  Out.Kind =
      !S.Condition && S.Value->Kind == Op::Load ? Effect::Copy : Effect::Sweep;
  return Out;
}

/// Gives the grid its size, and the stages their coordinates.
static std::optional<NotApplicable> layOut(const Region &R,
                                           SymbolicGrid &Grid) {
  // The first pass finds the extent that the second uses.
  int64_t Extent = 0;
  for (int Pass = 0; Pass < 2; ++Pass) {
    GridMapper Mapper(R, R.Stages[Grid.FirstSweep], Extent);
    for (size_t Number = 0; Number < R.Stages.size(); ++Number) {
      const Stage &S = R.Stages[Number];
      if (S.Points)
        continue;
      Mapper.translate(S, Grid.Stages[Number]);
      if (Mapper.Failed || Mapper.Radius > Farthest)
        return NotApplicable{
            cat("the stage at line ", S.Where.Line,
                " is neither a sweep nor an edge of the grid")};
    }
    std::fill_n(Grid.Extent.begin(), R.Axes, Extent);
    Extent = 2 * std::max<int64_t>(1, Mapper.Inward + Mapper.Radius) + 1;
    if (Mapper.HasBoundaryIndex || Mapper.Inward > 0)
      Grid.LeastExtent = 2 * Mapper.Inward + Mapper.Radius + 1;
  }
  for (size_t Number = 0; Number < R.Stages.size(); ++Number) {
    SymbolicStage &Mapped = Grid.Stages[Number];
    Mapped.Points = pointsOf(R.Stages[Number], Mapped);
    for (const SymbolicStore &Store : Mapped.Stores) {
      std::vector<SymbolicAccess> All = Store.Loads;
      All.push_back(Store.To);
      for (const SymbolicAccess &Element : All)
        for (const Offsets &Point : Mapped.Points)
          for (int Axis = 0; Axis < R.Axes; ++Axis)
            for (const int64_t X : {Element.elementFor(Point)[Axis],
                                    Point[Axis] + Element.At[Axis].Offset})
              Grid.Halo[Axis] =
                  std::max({Grid.Halo[Axis], -X, X - Grid.Extent[Axis] + 1});
    }
  }
  return std::nullopt;
}

Result<SymbolicGrid> buildSymbolicGrid(const Region &R) {
  if (std::optional<NotApplicable> Why = checkShapes(R))
    return *Why;
  SymbolicGrid Grid;
  Grid.Source = &R;
  for (const Stage &S : R.Stages) {
    SymbolicStage &Mapped = Grid.Stages.emplace_back();
    for (const Store &Assignment : S.Stores) {
      Result<SymbolicStore> Kind = classify(R, Assignment);
      if (const auto *Why = std::get_if<NotApplicable>(&Kind))
        return *Why;
      Mapped.Stores.push_back(std::get<SymbolicStore>(std::move(Kind)));
    }
    const auto Count =
        std::ranges::count(Mapped.Stores, Effect::Sweep, &SymbolicStore::Kind);
    if (Count > 1)
      return NotApplicable{"it updates several fields"};
    if (Count && Grid.Sweeps++ == 0)
      Grid.FirstSweep = Grid.Stages.size() - 1;
  }
  if (Grid.Sweeps == 0)
    return NotApplicable{"no stage combines cells"};
  if (std::optional<NotApplicable> Why = layOut(R, Grid))
    return *Why;
  for (const SymbolicStage &Mapped : Grid.Stages)
    for (const SymbolicStore &Store : Mapped.Stores)
      if (Store.Kind == Effect::Sweep &&
          (Mapped.Lo != Offsets{} || Mapped.Hi != Grid.Extent ||
           Store.To.elementFor({}) != Offsets{}))
        return NotApplicable{"parts of the grid have updates of their own"};
  return Grid;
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

uint64_t pointHash(const SymbolicGrid &Grid, const Offsets &Point) {
  return hashOf({Grid.index(Point)});
}

SymbolicMemory initialMemory(const SymbolicGrid &Grid) {
  SymbolicMemory Cells(Grid.Source->Buffers.size());
  for (size_t Buffer = 0; Buffer < Cells.size(); ++Buffer)
    if (isWritten(*Grid.Source, Buffer))
      for (size_t Position = 0; Position < Grid.cells(); ++Position)
        Cells[Buffer].push_back({hashOf({0, Buffer, Position})});
  return Cells;
}

SymbolicValue assigned(const SymbolicGrid &Grid, int Stage, int Store, int Step,
                       const Offsets &Point) {
  const bool Varies =
      Grid.Stages[Stage].Stores[Store].Kind == Effect::TimeDependent;
  SymbolicValue Value{
      hashOf({uint64_t(Stage), uint64_t(Store), uint64_t(Varies ? Step : 0),
              uint64_t(Point[0]), uint64_t(Point[1]), uint64_t(Point[2])})};
  if (Varies) {
    Value.Stage = Stage;
    Value.Store = Store;
    Value.Step = Step;
  }
  return Value;
}

const SymbolicValue &read(const SymbolicGrid &Grid, const SymbolicMemory &Cells,
                          int Step, const SymbolicAccess &From,
                          const Offsets &Point) {
  return Cells[storageAt(*Grid.Source, From.Buffer, Step)]
              [Grid.index(From.elementFor(Point))];
}

void runStep(const SymbolicGrid &Grid, SymbolicMemory &Cells, int Step,
             const PointCallback &Watch) {
  std::vector<int> Storage(Cells.size());
  for (size_t Buffer = 0; Buffer < Cells.size(); ++Buffer)
    Storage[Buffer] = storageAt(*Grid.Source, Buffer, Step);
  const auto At = [&](const SymbolicAccess &Element,
                      const Offsets &Point) -> SymbolicValue & {
    return Cells[Storage[Element.Buffer]]
                [Grid.index(Element.elementFor(Point))];
  };
  int Level = Step * Grid.Sweeps;
  for (int Stage = 0; Stage < std::ssize(Grid.Stages); ++Stage) {
    const std::vector<SymbolicStore> &Stores = Grid.Stages[Stage].Stores;
    Level += std::ranges::count(Stores, Effect::Sweep, &SymbolicStore::Kind);
    std::vector<SymbolicValue> Values(Stores.size());
    for (const Offsets &Point : Grid.Stages[Stage].Points) {
      for (size_t Number = 0; Number < Stores.size(); ++Number) {
        const SymbolicStore &Store = Stores[Number];
        if (Store.Kind == Effect::Copy) {
          Values[Number] = At(Store.Loads[0], Point);
        } else if (Store.Kind == Effect::Sweep) {
          Values[Number] = {pointHash(Grid, Point), Level, Point};
          auto Load = Store.Loads.begin();
          for (const auto &[Element, Weight] : Store.Form.Weights)
            Values[Number].Hash += termHash(Weight, At(*Load++, Point).Hash);
        } else {
          Values[Number] = assigned(Grid, Stage, Number, Step, Point);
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
