#include "frontend/model/StageWriter.h"

#include "frontend/eval/Names.h"
#include "ir/Text.h"

#include <algorithm>

namespace stencilc::frontend {

using IndexForm = ir::Index::Form;

StageWriter::StageWriter(const Nest &First, const IterationMap &Map,
                         RegionContext &Context)
    : First(First), Map(Map), Context(Context), Points(boxOf(First.Loops)) {
  Stage.Where = First.Loops.empty() || First.Loops[0].Source < 0
                    ? First.Action.Where
                    : Context.Step.Sweeps[First.Loops[0].Source].Where;
  Stage.Enabled = Context.Builder.assume(First.Enabled, First.Action.Switches);
  writeDomain();
}

Interval StageWriter::rangeOf(const Polynomial &Coordinate, const Box &Where) {
  Interval Range{Coordinate, Coordinate};
  for (const auto &[Counter, Ends] : Where) {
    const bool Flipped = Coordinate.coefficient(Counter) == -1;
    Range = {Range.First.with(Counter, Flipped ? Ends.Last : Ends.First),
             Range.Last.with(Counter, Flipped ? Ends.First : Ends.Last)};
  }
  return Range;
}

/// `P` with each counter in terms of the coordinate along its axis.
Polynomial StageWriter::onAxes(const Polynomial &P) const {
  Polynomial Result =
      Map.Item ? P.with(Map.Item, Polynomial::of(ir::item())) : P;
  for (int Axis = 0; Axis < ir::MaxAxes; ++Axis)
    if (Expr Counter = Map.Counter[Axis])
      Result =
          Result.with(Counter, (Polynomial::of(ir::counter(Axis)) -
                                Map.Position[Axis].with(Counter, 0)) *
                                   Map.Position[Axis].coefficient(Counter));
  return Result;
}

void StageWriter::writeDomain() {
  const int Axes = Context.Builder.Region.Axes;
  if (Map.Item) {
    Stage.Points = {Context.Builder.index(First.Loops[0].Hi), {}};
    for (int Axis = 0; Axis < Axes; ++Axis) {
      if (depends(Context.Symbols, Map.Point[Axis]) & (OnStep | OnCarried))
        refuse(Obstacle::MovingPoints, First.Action.Where,
               "these points move with time");
      Stage.Points->Coordinate[Axis] = translate(Map.Point[Axis].expr());
    }
    if (!Accesses.empty())
      refuse(Obstacle::MovingPoints, First.Action.Where,
             "the step changes where these points are");
    return;
  }
  const auto BoundOf = [&](const Polynomial &End) {
    return ir::Bound{Context.Builder.index(End.with(ir::step(), 0)),
                     End.coefficient(ir::step()).constantTerm()};
  };
  for (int Axis = 0; Axis < Axes; ++Axis) {
    const Interval Range = rangeOf(Map.Point[Axis], Points);
    Stage.Domain[Axis] = {BoundOf(Range.First), BoundOf(Range.Last + 1)};
    if (!Map.Counter[Axis])
      Stage.Order.push_back({Axis, false});
  }
  for (const NestLoop &Loop : First.Loops) {
    const int Axis =
        std::ranges::find(Map.Counter, Loop.Counter) - Map.Counter.begin();
    Stage.Order.push_back(
        {Axis, Loop.Descending !=
                   (Map.Position[Axis].coefficient(Loop.Counter) == -1)});
  }
  for (const NestCongruence &Each : First.Congruences) {
    Polynomial Rest = onAxes(Each.Value);
    const auto Take = [&](Expr Atom) {
      const int64_t Scale = Rest.coefficient(Atom).constantTerm();
      Rest = Rest.with(Atom, 0);
      return (Scale % Each.Modulus + Each.Modulus) % Each.Modulus;
    };
    ir::Congruence Congruence{{}, Take(ir::step()), nullptr, Each.Modulus};
    for (int Axis = 0; Axis < Axes; ++Axis)
      Congruence.PerAxis[Axis] = Take(ir::counter(Axis));
    Congruence.Constant = Context.Builder.index(Rest);
    Stage.Congruences.push_back(Congruence);
  }
}

Subscript StageWriter::subscript(Expr Address, const Box &Where) {
  std::vector<Polynomial> Checks;
  Subscript Parsed = subscriptOf(Address, Where, Context.Evolution, Checks,
                                 Context.Symbols, Context.Builder.Where);
  for (const Polynomial &Check : Checks)
    Context.Builder.require(Check, Where);
  return Parsed;
}

/// Whether a read lies more than MaxRadius behind its point, yet within the
/// array that the sweep covers. As a buffer of its own it would always fail the
/// run-time test for overlap, so it is refused with a clear reason.
static bool reachesTooFar(const Polynomial &Offset, const Interval &Swept) {
  const int64_t Behind = -Offset.constant().value_or(0);
  return Behind > MaxRadius && Swept.First.constant() >= Behind &&
         (Swept.Last - Swept.First).constant().value_or(Behind) >= Behind;
}

/// Whether an access and the footprint together are known to be wider than a
/// row. The layers at two walls are then different buffers of one array.
bool StageWriter::overfillsRow(const DelinearisedAccess &Located, int Axis,
                               const Box &Where) const {
  const BufferShape &Shape = *Located.Buffer->Shape;
  if (Axis == 0 || Shape.Stride[Axis - 1] == 0 || !Shape.Footprint[Axis] ||
      Located.Buffer->Origin[0].Levels.size() > 1)
    return false;
  const Polynomial Row = Context.Arrays.rowLength(Shape, Axis - 1);
  const Interval Range = rangeOf(Located.At[Axis], Where);
  return Row.constant() > 0 &&
         ((Range.Last - Shape.Footprint[Axis]->First - Row).constant() >= 0 ||
          (Shape.Footprint[Axis]->Last - Range.First - Row).constant() >= 0);
}

/// The known buffer in which the address is nearest to this stage's point.
std::optional<DelinearisedAccess>
StageWriter::choose(const Subscript &Address, Type Element, const Box &Where) {
  std::optional<DelinearisedAccess> Best;
  double Least = 0;
  for (DelinearisedAccess Each :
       Context.Arrays.delinearise(Address, Element, Where, Map.Item)) {
    const BufferShape &Shape = *Each.Buffer->Shape;
    const bool IsGrid = std::ranges::count(Shape.Stride, 0) ==
                        ir::MaxAxes - Context.Builder.Region.Axes;
    bool Fits =
        IsGrid || Map.Rows == Coordinates() || Shape.Stride == Coordinates();
    double Distance = 0;
    for (int Axis = 0; Axis < ir::MaxAxes; ++Axis) {
      if (Shape.Stride[Axis] == 0)
        continue;
      // Under a test such as `i == 0`, the element u[1] is also u[i + 1].
      if (Expr Counter = Map.Counter[Axis];
          Counter && Where.at(Counter).First == Where.at(Counter).Last) {
        const Polynomial &Only = Where.at(Counter).First;
        const Polynomial Offset =
            (Each.At[Axis] - Map.Position[Axis]).with(Counter, Only);
        if (isNear(Offset, 0))
          Each.At[Axis] = Map.Position[Axis] + Offset;
      }
      Fits &= !Map.Grid || !overfillsRow(Each, Axis, Where);
      if (Shape.IsWritten && Map.Counter[Axis] &&
          reachesTooFar(Each.At[Axis] - Map.Position[Axis],
                        rangeOf(Map.Position[Axis], Where)))
        refuse(Obstacle::WideStencil, Context.Builder.Where,
               ir::cat("this neighbour is more than ", MaxRadius,
                       " elements away along one axis"));
      if (isNear(Each.At[Axis], Map.Position[Axis]))
        Distance +=
            std::abs((Each.At[Axis] - Map.Position[Axis]).constantTerm());
      else if (Map.Item || depends(Context.Symbols, Each.At[Axis]) & Varying ||
               (!Shape.IsWritten && Each.Buffer->Origin[0].Levels.size() == 1))
        Fits = false;
      else
        Distance +=
            MaxRadius * ir::MaxAxes + distanceToFootprint(Each, Where, Context);
    }
    if (Fits && (!Best || Distance < Least)) {
      Best = Each;
      Least = Distance;
    }
  }
  return Best;
}

/// The index for a coordinate that is the same at every point, and far from
/// them. The copy into a periodic ghost cell is such a read. It becomes a
/// wrapped index with a small offset, so that its dependence stays short.
ir::Index StageWriter::fixedIndex(const DelinearisedAccess &Located, int Axis,
                                  Interval &Range) {
  const Polynomial At = mapAt(Located, Context).Point[Axis];
  const Polynomial &Here = Map.Point[Axis];
  Range = {At, At};
  std::optional<Interval> Footprint = Located.Buffer->Shape->Footprint[Axis];
  // Tiles need one period for all the arrays, and every stage to lie within it.
  if (const auto &Hull = Context.Hull.Footprint[Axis];
      Hull && Footprint && isNear(Hull->First, Footprint->First) &&
      isNear(Hull->Last, Footprint->Last))
    Footprint = Hull;
  if (Footprint && !Map.Counter[Axis]) {
    const Polynomial Period = Footprint->Last - Footprint->First + 1;
    for (const int Sign : {1, -1}) {
      const Polynomial Unwrapped = At - Sign * Period;
      const Polynomial Beyond =
          Sign > 0 ? Footprint->First - Unwrapped : Unwrapped - Footprint->Last;
      if (isNear(Unwrapped, Here) && Beyond.constant() > 0 &&
          !(depends(Context.Symbols, Period) & Varying)) {
        Context.Builder.require(Period - Beyond, {}, "empty");
        return {IndexForm::Wrapped, (Unwrapped - Here).constantTerm(),
                Context.Builder.index(Footprint->First),
                Context.Builder.index(Footprint->Last + 1)};
      }
    }
  }
  return {IndexForm::Fixed, 0, Context.Builder.index(At), nullptr};
}

/// Moves one end of the elements that a read reaches outwards, in the direction
/// `Sign`, to that of the footprint. `Unconditional` is where it would be if
/// every point made the read.
Polynomial StageWriter::widened(const Polynomial &End,
                                const Polynomial &Unconditional,
                                const Polynomial &Footprint, int Sign) {
  if (isNear(Footprint, End))
    return Sign < 0 ? lesser(End, Footprint) : greater(End, Footprint);
  if (!isNear(Footprint, Unconditional) ||
      (Sign * (Footprint - End)).constant().value_or(0) < 0)
    return End;
  Context.Builder.require(Sign * (Footprint - End), {}, "empty");
  return Footprint;
}

ir::Index StageWriter::indexOf(const DelinearisedAccess &Located,
                               const Subscript &Address, int Axis,
                               const Box &Where, Interval &Range) {
  BufferShape &Shape = *Located.Buffer->Shape;
  const Polynomial &At = Located.At[Axis];
  if (!isNear(At, Map.Position[Axis]))
    return fixedIndex(Located, Axis, Range);
  ir::Index Index{IndexForm::Plain, (At - Map.Position[Axis]).constantTerm()};
  Expr Counter = Map.Counter[Axis];
  Range = rangeOf(Map.Point[Axis] + Index.Offset, Where);
  if (!Counter)
    return Index;
  const Interval Whole = rangeOf(At, Points);
  Interval Kept = Range;
  bool AtFirst = false, AtLast = false;
  if (const auto Entry = Address.Boundaries.find(Counter);
      Entry != Address.Boundaries.end()) {
    const BoundaryRule &Rule = Entry->second;
    const bool Flipped = At.coefficient(Counter) == -1;
    Index.Kind = Rule.Kind;
    Kept = Range = rangeOf(At, {{Counter, Rule.Inside}});
    AtFirst = Flipped ? Rule.AtLast : Rule.AtFirst;
    AtLast = Flipped ? Rule.AtFirst : Rule.AtLast;
    if (Rule.Kind == IndexForm::Wrapped) {
      (AtFirst ? Kept.Last : Kept.First) =
          AtFirst ? Kept.First + Rule.Period - 1 : Kept.Last - Rule.Period + 1;
      for (const Polynomial &Check :
           {Kept.Last - Range.Last, Range.First - Kept.First,
            Whole.First + Rule.Period - Kept.First,
            Kept.Last - Whole.Last + Rule.Period})
        Context.Builder.require(Check);
      Range = Kept;
    }
  }
  if (std::ssize(Points) == Context.Builder.Region.Axes) {
    Shape.extendFootprint(Axis, Range);
    Context.Existing[{&Shape, First.Enabled}].extendFootprint(Axis, Range);
  }
  if (Index.Kind != IndexForm::Wrapped) {
    // Where a condition keeps the read from happening, it is clamped to the
    // footprint, in which any element is safe to load.
    for (Expr Enabled : {Expr(), First.Enabled}) {
      const auto &Known = Context.Existing[{&Shape, Enabled}].Footprint[Axis];
      if (Known && !AtFirst)
        Kept.First = widened(Kept.First, Whole.First, Known->First, -1);
      if (Known && !AtLast)
        Kept.Last = widened(Kept.Last, Whole.Last, Known->Last, 1);
    }
    const bool Inside = (Whole.First - Kept.First).constant() >= 0 &&
                        (Kept.Last - Whole.Last).constant() >= 0;
    if (Inside || !Index.isReflected())
      Index.Kind = Inside ? IndexForm::Plain : IndexForm::Clamped;
    else
      for (const Polynomial &Beyond :
           {Kept.First - Whole.First, Whole.Last - Kept.Last})
        Context.Builder.require(Kept.Last - Kept.First - Beyond, {}, "empty");
    Range = Inside ? Whole : Kept;
  }
  if (Index.Kind == IndexForm::Plain)
    return Index;
  if (depends(Context.Symbols, Kept.First + Kept.Last * 2) & Varying)
    refuse(Obstacle::MovingPoints, Context.Builder.Where,
           "this edge moves with time");
  Context.Builder.require(Kept.Last - Kept.First, {}, "empty");
  Index.Lo = Context.Builder.index(Kept.First);
  Index.Hi = Context.Builder.index(Kept.Last + 1);
  return Index;
}

StageAccess StageWriter::access(const Subscript &Address, Type Element,
                                bool IsWritten, const Box &Where) {
  auto Located = choose(Address, Element, Where);
  if (!Located) {
    // A grid that the point lies in is no layer.
    const bool IsLayer = std::ranges::none_of(
        Context.Arrays.writtenWithRootOf(Address),
        [&](const RotatingBuffer *Each) { return Each->Shape == Map.Grid; });
    Context.Arrays.create(Address, Element, Map.Position, Where, Map.Item,
                          IsWritten, Map.Grid && IsLayer);
    Located = choose(Address, Element, Where);
  }
  if (!Located)
    refuse(
        Obstacle::Subscript, Context.Builder.Where,
        "this element is no near neighbour of the one that the sweep updates");
  StageAccess Access{{Located->Buffer->Number, {}, Located->StepOffset},
                     Located->Buffer->Shape,
                     {}};
  Access.Where = Context.Builder.Where;
  for (int Axis = 0; Axis < Context.Builder.Region.Axes; ++Axis) {
    if (Access.Shape->Stride[Axis] == 0)
      continue;
    Access.Element.At[Axis] =
        indexOf(*Located, Address, Axis, Where, Access.Range[Axis]);
    if (Map.Rows[Axis] != 0 && Access.Element.At[Axis].Kind == IndexForm::Plain)
      Context.Builder.guard(
          ir::binary(Op::Equal, Map.Rows[Axis].expr(),
                     Context.Arrays.rowLength(*Access.Shape, Axis).expr()),
          "unequal-sizes");
  }
  // One coordinate of a flat index cannot be fixed while another is not.
  if (Map.Rows != Coordinates() ||
      mapAt(*Located, Context).Rows != Coordinates()) {
    std::set<IndexForm> Kinds;
    for (int Axis = 0; Axis < Context.Builder.Region.Axes; ++Axis)
      if (Access.Shape->Stride[Axis] != 0)
        Kinds.insert(Access.Element.At[Axis].Kind);
    for (int Axis = 0; Kinds.size() > 1 && Axis < Context.Builder.Region.Axes;
         ++Axis)
      if (Access.Shape->Stride[Axis] != 0)
        Access.Element.At[Axis] =
            fixedIndex(*Located, Axis, Access.Range[Axis]);
  }
  return Access;
}

static bool isPlain(const ir::Access &Element) {
  return std::ranges::all_of(Element.At, [](const ir::Index &At) {
    return At.Kind == IndexForm::Plain;
  });
}

/// A stage's loads see memory as it was before the stage's stores, so a value
/// that this point has already stored is forwarded to the load.
Expr StageWriter::forward(const StageAccess &Load, Expr Value) {
  for (size_t Number = 0; Number < Stage.Stores.size(); ++Number) {
    const ir::Store &Earlier = Stage.Stores[Number];
    if (StoreOrders[Number] > Load.Order ||
        Earlier.Element.Buffer != Load.Element.Buffer)
      continue;
    Separate |= !isPlain(Load.Element);
    if (Earlier.Element == Load.Element)
      Value = Earlier.Condition
                  ? ir::select(Earlier.Condition, Earlier.Value, Value)
                  : Earlier.Value;
  }
  return Value;
}

Expr StageWriter::read(Expr Read, const Box &Where) {
  const ReadInfo &Info = Context.Symbols.readInfo(Read);
  Context.Builder.Where = Info.Where;
  if (Context.Symbols.isPointer(Read))
    refuse(Obstacle::Subscript, Info.Where,
           "a row's pointer is used as a value");
  const bool IsWritten = Context.Evolution.isWritten(Read->Operands[0]);
  const Subscript Address = subscript(Read->Operands[0], Where);
  if (!IsWritten && !isLinear(Address, Context.Symbols) &&
      !choose(Address, Read->ValueType, Where))
    return Context.Arrays.lookup(
        Address, Read->ValueType, Where,
        [&](Expr Offset) { return value(Offset, Where); });
  StageAccess Load = access(Address, Read->ValueType, IsWritten, Where);
  Load.Order = 2 * Info.EffectsBefore;
  Load.IsHoisted =
      !First.Action.Loops.empty() && Info.Loop != First.Action.Loops.back();
  if (IsWritten)
    Accesses.push_back(Load);
  return forward(Load, ir::load(Load.Element, Read->ValueType));
}

/// Rewrites a test of the counters as a comparison of one coordinate with a
/// bound, the form in which boundary iterations can be peeled. Null if it
/// cannot.
Expr StageWriter::comparison(Expr E, const Box &Where) {
  if (Context.Symbols.depends(E) & Varying & ~OnCounters || Map.Item)
    return nullptr;
  Expander Expand(Context.Symbols);
  const auto Comparison = Expand.relation(E);
  if (!Comparison || !Expand.Checks.empty() ||
      !isLinear({{{nullptr, {Comparison->Value}}}, {}}, Context.Symbols))
    return nullptr;
  const Polynomial Value = onAxes(Comparison->Value);
  for (int Axis = 0; Axis < ir::MaxAxes; ++Axis) {
    Expr X = ir::counter(Axis);
    const auto Sign = Value.coefficient(X).constant();
    Expr Bound = Sign ? (Value.with(X, 0) * -*Sign).expr() : nullptr;
    if ((Sign == 1 || Sign == -1) && !(Bound->Variation & ir::WithAnyAxis))
      return ir::binary(Comparison->Kind == Op::GreaterEqual && Sign < 0
                            ? Op::LessEqual
                            : Comparison->Kind,
                        X, value(Bound, Where));
  }
  return nullptr;
}

Expr StageWriter::valueNode(Expr E, Rewriter &Self, const Box &Where) {
  SymbolTable &Symbols = Context.Symbols;
  if (Symbols.depends(E) & OnReduction && reductionIdOf(E))
    refuse(whyNotUsable(*reductionIdOf(E), First.Action, Context.Step));
  if (!(Symbols.depends(E) & (OnCounters | OnRead | OnReduction)))
    return Context.Builder.uniform(E);
  if (Symbols.symbol(E, Symbol::Form::Counter)) {
    if (!Points.contains(E))
      refuse(Obstacle::Blocks, Context.Builder.Where,
             "this depends on which block its point is in");
    return Rewriter([&](Expr Part, Rewriter &) {
      return Part->Variation & (ir::WithAnyAxis | ir::WithItem)
                 ? nullptr
                 : Context.Builder.uniform(Part);
    })(onAxes(Polynomial::of(E)).expr());
  }
  if (E->Kind == Op::Lookup)
    return read(E, Where);
  if (E->Kind == Op::Assuming) {
    Context.Builder.require(Expander(Symbols).modular(E->Operands[0]), Where,
                            "empty");
    return Self(E->Operands[1]);
  }
  if (ir::isComparison(E->Kind))
    return comparison(E, Where);
  if (E->Kind != Op::Select)
    return Context.Builder.translate(E, Self);
  Expr Test = E->Operands[0];
  std::array<Expr, 2> Arms{};
  for (const int Arm : {0, 1}) {
    Box Taken = Where;
    if (Symbols.depends(E->Operands[Arm + 1]) & OnRead && !Map.Item)
      for (Expr Part : conjunctsOf(Arm ? negation(Test) : Test))
        narrow(Taken, Part, Context.Builder, Symbols);
    Arms[Arm] = value(E->Operands[Arm + 1], Taken);
  }
  return ir::select(Self(Test), Arms[0], Arms[1]);
}

Expr StageWriter::value(Expr E, const Box &Where) {
  std::vector<Expr> Key;
  for (const auto &[Counter, Range] : Where)
    Key.insert(Key.end(), {Range.First.expr(), Range.Last.expr()});
  return ByBox
      .try_emplace(Key,
                   Rewriter::Rule([this, Where](Expr Part, Rewriter &Self) {
                     return valueNode(Part, Self, Where);
                   }))
      .first->second(E);
}

void StageWriter::addStoreToFootprint() {
  Context.Builder.Where = First.Action.Where;
  access(subscript(First.Action.Address, Points), First.Action.Value->ValueType,
         true, Points);
}

bool StageWriter::add(const Nest &Next, const IterationMap &Own) {
  if (Next.Loops != First.Loops || Next.Congruences != First.Congruences ||
      Own.Counter != Map.Counter || Own.Item != Map.Item ||
      Own.Rows != Map.Rows || Next.Enabled != First.Enabled ||
      Next.Pieces != First.Pieces)
    return false;
  for (int Axis = 0; Axis < ir::MaxAxes; ++Axis)
    if (Map.Counter[Axis] || Map.Item || !First.Pieces.empty()
            ? !isNear(Own.Position[Axis], Map.Position[Axis])
            : Own.Position[Axis] != Map.Position[Axis])
      return false;
  const Effect &Action = Next.Action;
  const size_t Known = Accesses.size();
  Context.Builder.Where = Action.Where;
  Expr Condition =
      Action.When.empty() ? nullptr : translate(allOf(Action.When));
  Expr Value = translate(Action.Value);
  if (Separate) {
    Accesses.resize(Known);
    return false;
  }
  Context.Builder.Where = Action.Where;
  if (Next.Reduction) {
    const ir::Reduction &Into =
        Context.Builder.Region.Reductions[*Next.Reduction];
    Expr Running = ir::reduced(*Next.Reduction, Into.ValueType);
    Stage.ReductionUpdates.push_back(
        {*Next.Reduction, Value, Condition,
         Action.Update && isReal(Into.ValueType) &&
                 Action.Update->ValueType == Into.ValueType
             ? substitute(translate(Action.Update),
                          ir::reduced(0, Into.ValueType), Running)
             : nullptr});
    return true;
  }
  const Subscript Address = subscript(Action.Address, Points);
  StageAccess Store = access(Address, Value->ValueType, true, Points);
  for (int Axis = 0; Axis < Context.Builder.Region.Axes; ++Axis)
    if (!isPlain(Store.Element) ||
        (Map.Counter[Axis] && Store.Shape->Stride[Axis] == 0))
      refuse(whyNotAffine(Address, Action.Where, Context.Symbols));
  Store.IsStore = true;
  Store.Order = StoreOrders.emplace_back(Next.Order);
  Accesses.push_back(Store);
  Stage.Stores.push_back({Store.Element, Value, Condition});
  return true;
}

} // namespace stencilc::frontend
