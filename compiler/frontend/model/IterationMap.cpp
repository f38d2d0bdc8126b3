#include "frontend/model/IterationMap.h"

#include "frontend/eval/Names.h"
#include "frontend/model/FlatLoops.h"
#include "frontend/model/Pieces.h"

#include <algorithm>
#include <cmath>

namespace stencilc::frontend {

/// The least score of a point that lies well outside the footprint.
constexpr double OutsideFootprint = 100;

std::vector<Reference> referencesOf(const Nest &Source,
                                    const SymbolTable &Symbols) {
  std::vector<Reference> All;
  if (Source.Action.Address)
    All.push_back({Source.Action.Address, Source.Action.Value->ValueType,
                   Source.Action.Where});
  std::vector<Expr> Roots = Source.Action.When;
  Roots.insert(Roots.end(), {Source.Action.Value, Source.Action.Address});
  for (Expr Part : ir::nodesOf(Roots))
    if (Part->Kind == Op::Lookup && !Symbols.isPointer(Part))
      All.push_back(
          {Part->Operands[0], Part->ValueType, Symbols.readInfo(Part).Where});
  return All;
}

/// The subscript of an access, without the checks that it needs. They are added
/// later, where the conditions on the access are known.
static Subscript shapeOf(const Reference &Access, const Box &Points,
                         RegionContext &Context) {
  Context.Builder.Where = Access.Where;
  std::vector<Polynomial> Checks;
  return subscriptOf(Access.Address, Points, Context.Evolution, Checks,
                     Context.Symbols, Access.Where);
}

static int rankOf(const BufferShape &Shape) {
  return ir::MaxAxes - std::ranges::count(Shape.Stride, 0);
}

double distanceToFootprint(const DelinearisedAccess &Located, const Box &Points,
                           RegionContext &Context) {
  double Sum = 0;
  for (int Axis = 0; Axis < ir::MaxAxes; ++Axis) {
    const auto &Footprint = Located.Buffer->Shape->Footprint[Axis];
    if (!Footprint)
      continue;
    const std::vector<Polynomial> Ends = atCorners(Located.At[Axis], Points);
    const auto IsAtEdge = [&](const Polynomial &End) {
      return isNear(End, Footprint->First) || isNear(End, Footprint->Last);
    };
    const double Middle = (typical(Context.Symbols, Ends.front()) +
                           typical(Context.Symbols, Ends.back())) /
                          2;
    const double Excess =
        std::max(typical(Context.Symbols, Footprint->First) - Middle,
                 Middle - typical(Context.Symbols, Footprint->Last));
    if (Excess > MaxRadius)
      Sum += OutsideFootprint + std::log(Excess);
    else
      Sum += !std::ranges::all_of(Ends, IsAtEdge) +
             std::max(0.0, Excess) / OutsideFootprint;
  }
  return Sum;
}

IterationMap mapAt(const DelinearisedAccess &Located, RegionContext &Context) {
  IterationMap Map{Located.At, Located.At, {}};
  const BufferShape &Shape = *Located.Buffer->Shape;
  for (int Axis = 0; Axis < Context.Builder.Region.Axes; ++Axis)
    if (Shape.Stride[Axis] == 0)
      Map.Position[Axis] = Map.Point[Axis] = Context.MainDomain[Axis].First;
  const int Tables = Located.Buffer->Origin[0].Levels.size() - 1;
  for (int Axis = Context.Builder.Region.Axes - 1; Axis > Tables; --Axis) {
    Polynomial &Inner = Map.Point[Axis], &Outer = Map.Point[Axis - 1];
    const auto &Footprint = Shape.Footprint[Axis];
    if (Shape.Stride[Axis - 1] == 0 || !Footprint || !Outer.constant() ||
        isNear(Inner, Footprint->First) || isNear(Inner, Footprint->Last) ||
        Inner.constant() ||
        std::ranges::any_of(Located.At, [&](const Polynomial &Each) {
          return std::ranges::any_of(Each.atoms(), [&](Expr Atom) {
            const auto Scale = Each.coefficient(Atom).constant();
            return Context.Symbols.symbol(Atom, Symbol::Form::Counter) &&
                   (Scale == 1 || Scale == -1);
          });
        }))
      continue;
    const Polynomial &Row = Map.Rows[Axis - 1] =
        Context.Arrays.rowLength(Shape, Axis - 1);
    Context.Builder.require(Row - 1, {}, "empty");
    Expr Flat = (Outer * Row + Inner).expr();
    Outer = Polynomial::of(ir::binary(Op::Divide, Flat, Row.expr()));
    Inner = Polynomial::of(ir::binary(Op::Remainder, Flat, Row.expr()));
  }
  return Map;
}

/// The counter that runs along each axis, if every counter runs along exactly
/// one.
static std::optional<std::array<Expr, ir::MaxAxes>>
countersOf(const Coordinates &At, const Box &Points, SymbolTable &Symbols) {
  std::array<Expr, ir::MaxAxes> Counters{};
  for (int Axis = 0; Axis < ir::MaxAxes; ++Axis) {
    Polynomial Shift = At[Axis];
    for (const auto &[Counter, Range] : Points)
      if (const Polynomial Sign = Shift.coefficient(Counter);
          (Sign == 1 || Sign == -1) && !Counters[Axis]) {
        Counters[Axis] = Counter;
        Shift = Shift.with(Counter, 0);
      }
    if (depends(Symbols, Shift) & Varying)
      return std::nullopt;
  }
  for (const auto &[Counter, Range] : Points)
    if (std::ranges::count(Counters, Counter) != 1)
      return std::nullopt;
  return Counters;
}

/// The buffer element that a reference is most likely to mean.
static std::optional<DelinearisedAccess> likeliest(const Reference &Access,
                                                   const Box &Points,
                                                   bool Dense,
                                                   RegionContext &Context) {
  std::optional<DelinearisedAccess> Best;
  double Least = 0;
  for (const DelinearisedAccess &Each : Context.Arrays.delinearise(
           shapeOf(Access, Points, Context), Access.Element, Points, nullptr)) {
    if (!Each.Buffer->Shape->IsWritten || rankOf(*Each.Buffer->Shape) == 0 ||
        (Dense && !countersOf(Each.At, Points, Context.Symbols)))
      continue;
    const double Distance = distanceToFootprint(Each, Points, Context);
    if (!Best || Distance < Least) {
      Best = Each;
      Least = Distance;
    }
  }
  // A whole sweep far outside the footprint is over another time level or field
  // of the array, and needs a buffer of its own.
  if (Dense && std::ssize(Points) == Context.Builder.Region.Axes &&
      Least >= OutsideFootprint)
    return std::nullopt;
  return Best;
}

bool hasBuffer(const Reference &Access, const Nest &Source,
               RegionContext &Context) {
  return !Context.Arrays
              .writtenWithRootOf(shapeOf(Access, boxOf(Source.Loops), Context))
              .empty();
}

void alignArrays(const std::set<Expr> &Arrays, const Nest &Placed,
                 const IterationMap &Map, RegionContext &Context) {
  const Box Points = boxOf(Placed.Loops);
  for (const Reference &Access : referencesOf(Placed, Context.Symbols))
    if (Context.Symbols.depends(Access.Address) & OnCounters &&
        Arrays.contains(arrayAt(Access.Address, Context.Symbols)) &&
        !likeliest(Access, Points, false, Context))
      Context.Arrays.create(shapeOf(Access, Points, Context), Access.Element,
                            Map.Position, Points, nullptr, true);
}

/// Splits a loop over a flat index, such as `for (k = 0; k < rows * cols; k++)`
/// or a memcpy, into one loop for each axis.
static void splitFlatLoop(Nest &Changed, RegionContext &Context) {
  const int Missing = Context.Builder.Region.Axes - Changed.Loops.size();
  if (Changed.Loops.empty() || Missing <= 0 || !Changed.Congruences.empty())
    return;
  const NestLoop &Flat = Changed.Loops.back();
  const Polynomial Length = Flat.Hi - Flat.Lo;
  const bool IsOfVector =
      std::ranges::any_of(ir::nodesOf({Length.expr()}), [&](Expr Part) {
        return Context.Symbols.isPointer(Part);
      });
  const std::vector<Reference> References =
      referencesOf(Changed, Context.Symbols);
  for (const Reference &Access : References) {
    const Subscript Address = shapeOf(Access, boxOf(Changed.Loops), Context);
    for (const RotatingBuffer *Known :
         Context.Arrays.writtenWithRootOf(Address)) {
      const BufferShape &Shape = *Known->Shape;
      const int Last = Context.Builder.Region.Axes - 1;
      if (rankOf(Shape) != Last + 1 || !Shape.Footprint[Last] ||
          Address.ByState[0].Levels.back().coefficient(Flat.Counter) !=
              Shape.Stride[Last])
        continue;
      // A length that is a single size, and not that of a row, is assumed to be
      // that of the whole grid.
      const bool IsOpaque =
          Length.Terms.size() == 1 && Length.atoms().size() == 1 &&
          !isNear(Length, Shape.Footprint[Last]->Last) &&
          !isNear(Length, Context.Arrays.rowLength(Shape, Last - 1)) &&
          (Changed.IsBulk || References.size() > 1 || IsOfVector) &&
          Changed.Loops.size() == 1 &&
          std::ranges::all_of(References, [&](const Reference &Other) {
            return shapeOf(Other, boxOf(Changed.Loops), Context)
                       .ByState[0]
                       .Levels.back()
                       .constantTerm() == 0;
          });
      std::vector<Polynomial> Lengths;
      Polynomial RowElements = 1;
      const int Tables = Known->Origin[0].Levels.size() - 1;
      for (int Axis = Last - 1; Axis >= Tables && std::ssize(Lengths) < Missing;
           --Axis) {
        RowElements = RowElements * Context.Arrays.rowLength(Shape, Axis);
        if (IsOpaque || typical(Context.Symbols, Length) >
                            1.5 * typical(Context.Symbols, RowElements))
          Lengths.insert(Lengths.begin(),
                         Context.Arrays.rowLength(Shape, Axis));
      }
      if (!Lengths.empty())
        splitIntoRows(Changed, Lengths, Context);
      return;
    }
  }
}

void prepare(Nest &Changed, RegionContext &Context) {
  splitFlatLoop(Changed, Context);
  const Box Points = boxOf(Changed.Loops);
  Changed.Action.Value = Rewriter([&](Expr E, Rewriter &) -> Expr {
    if (E->Kind != Op::Lookup)
      return nullptr;
    const Reference Access{E->Operands[0], E->ValueType,
                           Context.Symbols.readInfo(E).Where};
    if (Context.Symbols.isPointer(E) ||
        isLinear(shapeOf(Access, Points, Context), Context.Symbols))
      return E;
    Expr Layered = readByLayers(E, Points, Context.Builder, Context.Symbols);
    return Layered ? Layered : E;
  })(Changed.Action.Value);
}

/// Orders the counters by their strides in an address that uses them all, and
/// maps them in that order to the last axes.
static std::optional<Coordinates> byStrides(const Subscript &Address,
                                            const Nest &Source,
                                            RegionContext &Context) {
  const std::vector<Polynomial> &Levels = Address.ByState[0].Levels;
  std::vector<std::tuple<int, double, Polynomial>> Order;
  for (const NestLoop &Loop : Source.Loops)
    for (size_t Level = 0; Level < Levels.size(); ++Level)
      if (const Polynomial Stride = Levels[Level].coefficient(Loop.Counter);
          Stride != 0) {
        const double Size = typical(Context.Symbols, Stride);
        Order.emplace_back(Level, -std::abs(Size),
                           Polynomial::of(Loop.Counter) * (Size < 0 ? -1 : 1));
        break;
      }
  if (Order.size() != Source.Loops.size() ||
      !isLinear(Address, Context.Symbols))
    return std::nullopt;
  std::ranges::stable_sort(Order, {}, [](const auto &Each) {
    return std::pair(std::get<0>(Each), std::get<1>(Each));
  });
  Coordinates At;
  const int First = Context.Builder.Region.Axes - Order.size();
  for (int Axis = 0; Axis < Context.Builder.Region.Axes; ++Axis)
    At[Axis] = Axis < First ? Context.MainDomain[Axis].First
                            : std::get<2>(Order[Axis - First]);
  return At;
}

/// The map of a loop that accesses a grid otherwise than along one of its axes,
/// as a list of points.
static std::optional<IterationMap> sparseMap(Nest &Placed,
                                             RegionContext &Context) {
  if (Placed.Loops.size() != 1)
    return std::nullopt;
  bool WasScattered = false;
  const auto Scattered = [&]() -> std::optional<DelinearisedAccess> {
    const Box Points = boxOf(Placed.Loops);
    for (const Reference &Access : referencesOf(Placed, Context.Symbols))
      if (const auto Located = likeliest(Access, Points, false, Context);
          Located &&
          rankOf(*Located->Buffer->Shape) == Context.Builder.Region.Axes &&
          std::ranges::any_of(Located->At,
                              [&](const Polynomial &Each) {
                                return depends(Context.Symbols, Each) &
                                       OnCounters;
                              }) &&
          (WasScattered || !countersOf(Located->At, Points, Context.Symbols)))
        return Located;
    return std::nullopt;
  };
  if (!Scattered())
    return std::nullopt;
  WasScattered = true;
  NestLoop &Loop = Placed.Loops[0];
  Expr Counter = Loop.Counter;
  const Polynomial Along = Polynomial::of(Counter) * Loop.Stride;
  Expr Value = (Loop.Descending ? Loop.Hi - 1 - Along : Loop.Lo + Along).expr();
  for (Expr *Part :
       {&Placed.Action.Address, &Placed.Action.Value, &Placed.Action.Update})
    *Part = substitute(*Part, Counter, Value);
  for (Expr &Test : Placed.Action.When)
    Test = substitute(Test, Counter, Value);
  if (std::ssize(Placed.Congruences) != (Loop.Stride != 1) ||
      depends(Context.Symbols, Loop.Hi - Loop.Lo) & Varying)
    refuse(Obstacle::TripCount, Placed.Action.Where,
           "the length or the stride of this list of points varies");
  Placed.Congruences.clear();
  Loop = {Counter,
          0,
          divided(Loop.Hi - Loop.Lo + Loop.Stride - 1, Loop.Stride),
          false,
          Loop.Source,
          1};
  IterationMap Map = mapAt(*Scattered(), Context);
  Map.Item = Counter;
  return Map;
}

/// The direction in which each counter moves an address, and its offsets along
/// them, where those are more than a stencil's.
static std::pair<std::vector<bool>, std::vector<Polynomial>>
alignmentOf(const Reference &Access, const Nest &Source,
            RegionContext &Context) {
  std::vector<Polynomial> Levels =
      shapeOf(Access, boxOf(Source.Loops), Context).ByState[0].Levels;
  const auto Size = [&](const Polynomial &P) {
    return typical(Context.Symbols, P);
  };
  std::vector<bool> Falls(Source.Loops.size());
  std::vector<Polynomial> Shifts;
  for (Polynomial &Level : Levels) {
    std::vector<Polynomial> Strides;
    Polynomial Start; // Of the loop with the least stride.
    for (size_t Depth = 0; Depth < Source.Loops.size(); ++Depth)
      if (Expr Counter = Source.Loops[Depth].Counter;
          Level.coefficient(Counter) != 0) {
        Falls[Depth] =
            Size(Strides.emplace_back(Level.coefficient(Counter))) < 0;
        if (std::ranges::none_of(Strides, [&](const Polynomial &Other) {
              return std::abs(Size(Other)) < std::abs(Size(Strides.back()));
            }))
          Start = Source.Loops[Depth].Lo;
        Level = Level.with(Counter, 0);
      }
    Level = Level.with(ir::step(), 0);
    std::ranges::sort(Strides, std::greater(), [&](const Polynomial &Stride) {
      return std::abs(Size(Stride));
    });
    for (const Polynomial &Stride : Strides) {
      // A counter that starts beyond a row of constant length needs a shift,
      // which would pass for a few rows.
      if (&Stride != &Strides.back() && Start.constant() && Stride.constant() &&
          Size(Start) * std::abs(Size(Strides.back())) >=
              std::abs(Size(Stride)))
        Shifts.push_back(Stride);
      const Polynomial Shift = quotient(Level, Stride);
      Level = Level - Shift * Stride;
      if (!isNear(Shift, 0))
        Shifts.push_back(Shift.constant() ? Shift
                                          : Shift - Shift.constantTerm());
    }
  }
  return {Falls, Shifts};
}

bool isShifted(const Nest &Source, RegionContext &Context) {
  if (!Source.Action.Address || Source.Loops.empty())
    return false;
  const std::vector<Reference> References =
      referencesOf(Source, Context.Symbols);
  const auto Stored = alignmentOf(References[0], Source, Context);
  std::set<Expr> Seen = {arrayAt(Source.Action.Address, Context.Symbols)};
  return std::ranges::any_of(References, [&](const Reference &Access) {
    return Seen.insert(arrayAt(Access.Address, Context.Symbols)).second &&
           Context.Evolution.isWritten(Access.Address) &&
           alignmentOf(Access, Source, Context) != Stored;
  });
}

/// The access to the buffer that was made first, which is a whole grid.
static std::optional<DelinearisedAccess>
inFirstGrid(const std::vector<Reference> &References, const Box &Points,
            RegionContext &Context) {
  std::optional<DelinearisedAccess> Best;
  for (const Reference &Access : References)
    if (const auto Located = likeliest(Access, Points, true, Context);
        Located && (!Best || Located->Buffer->Number < Best->Buffer->Number))
      Best = Located;
  return Best;
}

IterationMap mapIterations(Nest &Placed, RegionContext &Context) {
  if (auto Sparse = sparseMap(Placed, Context))
    return *Sparse;
  const Box Points = boxOf(Placed.Loops);
  const std::vector<Reference> References =
      referencesOf(Placed, Context.Symbols);
  const bool IsFull = std::ssize(Points) == Context.Builder.Region.Axes;
  const auto At = [&](const DelinearisedAccess &Located) {
    IterationMap Map = mapAt(Located, Context);
    Map.Counter = *countersOf(Located.At, Points, Context.Symbols);
    return Map;
  };
  if (IsFull && isShifted(Placed, Context))
    if (const auto Located = inFirstGrid(References, Points, Context)) {
      IterationMap Map = At(*Located);
      Map.Grid = Located->Buffer->Shape;
      return Map;
    }
  // A sweep over all the axes is positioned by the element that it stores to. A
  // nest with fewer loops, or with no store, is positioned by its access to the
  // written buffer that has the most axes.
  std::optional<DelinearisedAccess> Best;
  for (const Reference &Access : References) {
    const auto Located = likeliest(Access, Points, true, Context);
    if (Located && (!Best || rankOf(*Located->Buffer->Shape) >
                                 rankOf(*Best->Buffer->Shape)))
      Best = Located;
    if (IsFull && Placed.Action.Address)
      break;
  }
  if (Best)
    return At(*Best);
  for (const Reference &Access : References) {
    const Subscript Address = shapeOf(Access, Points, Context);
    const auto Guess = byStrides(Address, Placed, Context);
    if (Guess && IsFull && Access.Address == Placed.Action.Address) {
      const DelinearisedAccess Created = Context.Arrays.create(
          Address, Access.Element, *Guess, Points, nullptr, true);
      if (countersOf(Created.At, Points, Context.Symbols))
        return At(Created);
    } else if (Guess) {
      return {*Guess, *Guess, {}, *countersOf(*Guess, Points, Context.Symbols)};
    }
    if (Placed.Action.Address)
      refuse(whyNotAffine(Address, Placed.Action.Where, Context.Symbols));
  }
  Subscript None{{{nullptr, {0}}}, {}};
  for (const NestLoop &Loop : Placed.Loops)
    None.ByState[0].Levels[0] =
        None.ByState[0].Levels[0] * 2 + Polynomial::of(Loop.Counter);
  const Coordinates InOrder = *byStrides(None, Placed, Context);
  return {InOrder, InOrder, {}, *countersOf(InOrder, Points, Context.Symbols)};
}

} // namespace stencilc::frontend
