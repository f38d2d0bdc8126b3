#include "frontend/model/Frames.h"

#include "frontend/eval/Names.h"

#include <algorithm>
#include <cmath>

namespace stencilc::frontend {

/// The remoteness of a point that lies outside what the sweeps touch.
constexpr double Outside = 100;

std::vector<Reference> referencesOf(const Nest &Of, const Symbols &Table) {
  std::vector<Reference> All;
  if (Of.Does.Address)
    All.push_back({Of.Does.Address, Of.Does.Value->ValueType, Of.Does.Where});
  std::vector<Expr> Roots = Of.Does.When;
  Roots.insert(Roots.end(), {Of.Does.Value, Of.Does.Address});
  for (Expr Part : ir::nodesOf(Roots))
    if (Part->Kind == Op::Lookup && !Table.isPointer(Part))
      All.push_back(
          {Part->Operands[0], Part->ValueType, Table.reading(Part).Where});
  return All;
}

/// Only its shape is wanted here, so the guards that it needs are dropped: they
/// are added where the conditions on the access are known.
static Subscript shapeOf(const Reference &Access, const Box &Points,
                         Modelling &With) {
  With.Out.Where = Access.Where;
  std::vector<Polynomial> Facts;
  return subscriptOf(Access.Address, Points, With.Time, Facts, With.Table,
                     Access.Where);
}

static int rankOf(const Shape &Of) {
  return ir::MaxAxes - std::ranges::count(Of.Stride, 0);
}

double remoteness(const Placement &Found, const Box &Points, Modelling &With) {
  double Sum = 0;
  for (int Axis = 0; Axis < ir::MaxAxes; ++Axis) {
    const auto &Touched = Found.In->Of->Touched[Axis];
    if (!Touched)
      continue;
    const std::vector<Polynomial> Ends = atCorners(Found.At[Axis], Points);
    const auto IsAtEdge = [&](const Polynomial &End) {
      return isNear(End, Touched->First) || isNear(End, Touched->Last);
    };
    const double Middle =
        (typical(With.Table, Ends.front()) + typical(With.Table, Ends.back())) /
        2;
    const double Excess = std::max(typical(With.Table, Touched->First) - Middle,
                                   Middle - typical(With.Table, Touched->Last));
    if (Excess > MaxRadius)
      Sum += Outside + std::log(Excess);
    else
      Sum += !std::ranges::all_of(Ends, IsAtEdge) +
             std::max(0.0, Excess) / Outside;
  }
  return Sum;
}

Frame frameAt(const Placement &Found, Modelling &With) {
  Frame Made{Found.At, Found.At, {}};
  const Shape &Of = *Found.In->Of;
  for (int Axis = 0; Axis < With.Out.Region.Axes; ++Axis)
    if (Of.Stride[Axis] == 0)
      Made.Position[Axis] = Made.Point[Axis] = With.Main[Axis].First;
  const int Tables = Found.In->Origin[0].Levels.size() - 1;
  for (int Axis = With.Out.Region.Axes - 1; Axis > Tables; --Axis) {
    Polynomial &Inner = Made.Point[Axis], &Outer = Made.Point[Axis - 1];
    const auto &Touched = Of.Touched[Axis];
    if (Of.Stride[Axis - 1] == 0 || !Touched || !Outer.constant() ||
        isNear(Inner, Touched->First) || isNear(Inner, Touched->Last) ||
        Inner.constant() ||
        std::ranges::any_of(Found.At, [&](const Polynomial &Each) {
          return std::ranges::any_of(Each.atoms(), [&](Expr Atom) {
            const auto Scale = Each.coefficient(Atom).constant();
            return With.Table.symbol(Atom, Symbol::Form::Counter) &&
                   (Scale == 1 || Scale == -1);
          });
        }))
      continue;
    const Polynomial &Row = Made.Rows[Axis - 1] =
        With.Arrays.rowLength(Of, Axis - 1);
    With.Out.require(Row - 1, {}, "empty");
    Expr Flat = (Outer * Row + Inner).expr();
    Outer = Polynomial::of(ir::binary(Op::Divide, Flat, Row.expr()));
    Inner = Polynomial::of(ir::binary(Op::Remainder, Flat, Row.expr()));
  }
  return Made;
}

/// The axis along which each counter runs, if they run along one each.
static std::optional<std::array<Expr, ir::MaxAxes>>
countersOf(const Coordinates &At, const Box &Points, Symbols &Table) {
  std::array<Expr, ir::MaxAxes> Counters{};
  for (int Axis = 0; Axis < ir::MaxAxes; ++Axis) {
    Polynomial Shift = At[Axis];
    for (const auto &[Counter, Range] : Points)
      if (const Polynomial Sign = Shift.coefficient(Counter);
          (Sign == 1 || Sign == -1) && !Counters[Axis]) {
        Counters[Axis] = Counter;
        Shift = Shift.with(Counter, 0);
      }
    if (depends(Table, Shift) & Varying)
      return std::nullopt;
  }
  for (const auto &[Counter, Range] : Points)
    if (std::ranges::count(Counters, Counter) != 1)
      return std::nullopt;
  return Counters;
}

/// The buffer element that a reference is most likely to mean.
static std::optional<Placement> likeliest(const Reference &Access,
                                          const Box &Points, bool Dense,
                                          Modelling &With) {
  std::optional<Placement> Best;
  double Least = 0;
  for (const Placement &Each : With.Arrays.locate(
           shapeOf(Access, Points, With), Access.Element, Points, nullptr)) {
    if (!Each.In->Of->IsWritten || rankOf(*Each.In->Of) == 0 ||
        (Dense && !countersOf(Each.At, Points, With.Table)))
      continue;
    const double Remoteness = remoteness(Each, Points, With);
    if (!Best || Remoteness < Least) {
      Best = Each;
      Least = Remoteness;
    }
  }
  // A sweep over another level of the same array looks like one far outside.
  if (Dense && std::ssize(Points) == With.Out.Region.Axes && Least >= Outside)
    return std::nullopt;
  return Best;
}

/// A loop such as `for (k = 0; k < rows * cols; k++)`, or a memcpy.
static void splitFlatLoop(Nest &Changed, Modelling &With) {
  const int Missing = With.Out.Region.Axes - Changed.Loops.size();
  if (Changed.Loops.empty() || Missing <= 0 || !Changed.Multiples.empty())
    return;
  const NestLoop &Flat = Changed.Loops.back();
  const Polynomial Length = Flat.Hi - Flat.Lo;
  const bool IsOfVector =
      std::ranges::any_of(ir::nodesOf({Length.expr()}), [&](Expr Part) {
        return With.Table.isPointer(Part);
      });
  const std::vector<Reference> References = referencesOf(Changed, With.Table);
  for (const Reference &Access : References) {
    const Subscript Address = shapeOf(Access, boxOf(Changed.Loops), With);
    for (const Role *Known : With.Arrays.relatives(Address)) {
      const Shape &Of = *Known->Of;
      const int Last = With.Out.Region.Axes - 1;
      if (rankOf(Of) != Last + 1 || !Of.Touched[Last] ||
          Address.Phases[0].Levels.back().coefficient(Flat.Counter) !=
              Of.Stride[Last])
        continue;
      // A lone size that is no row's length is taken to be the whole grid's.
      const bool IsOpaque =
          Length.Terms.size() == 1 && Length.atoms().size() == 1 &&
          !isNear(Length, Of.Touched[Last]->Last) &&
          !isNear(Length, With.Arrays.rowLength(Of, Last - 1)) &&
          (Changed.IsBulk || References.size() > 1 || IsOfVector) &&
          Changed.Loops.size() == 1 &&
          std::ranges::all_of(References, [&](const Reference &Other) {
            return shapeOf(Other, boxOf(Changed.Loops), With)
                       .Phases[0]
                       .Levels.back()
                       .constantTerm() == 0;
          });
      std::vector<Polynomial> Lengths;
      Polynomial Unit = 1;
      const int Tables = Known->Origin[0].Levels.size() - 1;
      for (int Axis = Last - 1; Axis >= Tables && std::ssize(Lengths) < Missing;
           --Axis) {
        Unit = Unit * With.Arrays.rowLength(Of, Axis);
        if (IsOpaque ||
            typical(With.Table, Length) > 1.5 * typical(With.Table, Unit))
          Lengths.insert(Lengths.begin(), With.Arrays.rowLength(Of, Axis));
      }
      if (!Lengths.empty())
        splitIntoRows(Changed, Lengths, With.Out, With.Table);
      return;
    }
  }
}

void prepare(Nest &Changed, Modelling &With) {
  splitFlatLoop(Changed, With);
  const Box Points = boxOf(Changed.Loops);
  Changed.Does.Value = Rewriter([&](Expr E, Rewriter &) -> Expr {
    if (E->Kind != Op::Lookup)
      return nullptr;
    const Reference Access{E->Operands[0], E->ValueType,
                           With.Table.reading(E).Where};
    if (With.Table.isPointer(E) ||
        isLinear(shapeOf(Access, Points, With), With.Table))
      return E;
    Expr Layered = readByLayers(E, Points, With.Out, With.Table);
    return Layered ? Layered : E;
  })(Changed.Does.Value);
}

/// Orders the counters by their strides in a reference that uses them all, and
/// gives them the last axes.
static std::optional<Coordinates> byStrides(const Subscript &Address,
                                            const Nest &Of, Modelling &With) {
  const std::vector<Polynomial> &Levels = Address.Phases[0].Levels;
  std::vector<std::tuple<int, double, Polynomial>> Order;
  for (const NestLoop &Loop : Of.Loops)
    for (size_t Level = 0; Level < Levels.size(); ++Level)
      if (const Polynomial Stride = Levels[Level].coefficient(Loop.Counter);
          Stride != 0) {
        const double Size = typical(With.Table, Stride);
        Order.emplace_back(Level, -std::abs(Size),
                           Polynomial::of(Loop.Counter) * (Size < 0 ? -1 : 1));
        break;
      }
  if (Order.size() != Of.Loops.size() || !isLinear(Address, With.Table))
    return std::nullopt;
  std::ranges::stable_sort(Order, {}, [](const auto &Each) {
    return std::pair(std::get<0>(Each), std::get<1>(Each));
  });
  Coordinates At;
  const int First = With.Out.Region.Axes - Order.size();
  for (int Axis = 0; Axis < With.Out.Region.Axes; ++Axis)
    At[Axis] =
        Axis < First ? With.Main[Axis].First : std::get<2>(Order[Axis - First]);
  return At;
}

/// A list of points, if a grid is reached otherwise than along one of its axes.
static std::optional<Frame> sparseFrame(Nest &Placed, Modelling &With) {
  if (Placed.Loops.size() != 1)
    return std::nullopt;
  bool WasScattered = false;
  const auto Scattered = [&]() -> std::optional<Placement> {
    const Box Points = boxOf(Placed.Loops);
    for (const Reference &Access : referencesOf(Placed, With.Table))
      if (const auto Found = likeliest(Access, Points, false, With);
          Found && rankOf(*Found->In->Of) == With.Out.Region.Axes &&
          std::ranges::any_of(Found->At,
                              [&](const Polynomial &Each) {
                                return depends(With.Table, Each) & OnCounters;
                              }) &&
          (WasScattered || !countersOf(Found->At, Points, With.Table)))
        return Found;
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
       {&Placed.Does.Address, &Placed.Does.Value, &Placed.Does.Update})
    *Part = substitute(*Part, Counter, Value);
  for (Expr &Test : Placed.Does.When)
    Test = substitute(Test, Counter, Value);
  if (std::ssize(Placed.Multiples) != (Loop.Stride > 1) ||
      depends(With.Table, Loop.Hi - Loop.Lo) & Varying)
    refuse("loop-form", Placed.Does.Where, "this list of points varies");
  Placed.Multiples.clear();
  Loop = {Counter,
          0,
          divided(Loop.Hi - Loop.Lo + Loop.Stride - 1, Loop.Stride),
          false,
          Loop.Source,
          1};
  Frame Made = frameAt(*Scattered(), With);
  Made.Item = Counter;
  return Made;
}

Frame frameOf(Nest &Placed, Modelling &With) {
  if (auto Sparse = sparseFrame(Placed, With))
    return *Sparse;
  const Box Points = boxOf(Placed.Loops);
  const std::vector<Reference> References = referencesOf(Placed, With.Table);
  const bool IsFull = std::ssize(Points) == With.Out.Region.Axes;
  const auto At = [&](const Placement &Found) {
    Frame Made = frameAt(Found, With);
    Made.Counter = *countersOf(Found.At, Points, With.Table);
    return Made;
  };
  // A sweep stands where it stores; anything smaller, where it meets a grid.
  std::optional<Placement> Best;
  for (const Reference &Access : References) {
    const auto Found = likeliest(Access, Points, true, With);
    if (Found && (!Best || rankOf(*Found->In->Of) > rankOf(*Best->In->Of)))
      Best = Found;
    if (IsFull && Placed.Does.Address)
      break;
  }
  if (Best)
    return At(*Best);
  for (const Reference &Access : References) {
    const Subscript Address = shapeOf(Access, Points, With);
    const auto Guess = byStrides(Address, Placed, With);
    if (Guess && IsFull && Access.Address == Placed.Does.Address) {
      const Placement Made = With.Arrays.create(Address, Access.Element, *Guess,
                                                Points, nullptr, true);
      if (countersOf(Made.At, Points, With.Table))
        return At(Made);
    } else if (Guess) {
      return {*Guess, *Guess, {}, *countersOf(*Guess, Points, With.Table)};
    }
    if (Placed.Does.Address)
      refuse("subscript", Placed.Does.Where,
             "the subscripts of '" +
                 nameOf(With.Table, Address.Phases[0].Root) +
                 "' do not follow the counters of all the loops round it");
  }
  Subscript None{{{nullptr, {0}}}, {}};
  for (const NestLoop &Loop : Placed.Loops)
    None.Phases[0].Levels[0] =
        None.Phases[0].Levels[0] * 2 + Polynomial::of(Loop.Counter);
  const Coordinates InOrder = *byStrides(None, Placed, With);
  return {InOrder, InOrder, {}, *countersOf(InOrder, Points, With.Table)};
}

} // namespace stencilc::frontend
