#include "frontend/model/StageWriter.h"

#include "frontend/eval/Names.h"
#include "ir/Text.h"

#include <algorithm>

namespace stencilc::frontend {

using IndexForm = ir::Index::Form;

StageWriter::StageWriter(const Nest &First, const Frame &Place, Modelling &With)
    : First(First), Place(Place), With(With), Points(boxOf(First.Loops)) {
  Stage.Where = First.Loops.empty() || First.Loops[0].Source < 0
                    ? First.Does.Where
                    : With.Step.Sweeps[First.Loops[0].Source].Where;
  writeDomain();
}

Interval StageWriter::rangeOf(const Polynomial &Coordinate,
                              const Box &Where) const {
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
      Place.Item ? P.with(Place.Item, Polynomial::of(ir::item())) : P;
  for (int Axis = 0; Axis < ir::MaxAxes; ++Axis)
    if (Expr Counter = Place.Counter[Axis])
      Result =
          Result.with(Counter, (Polynomial::of(ir::counter(Axis)) -
                                Place.Position[Axis].with(Counter, 0)) *
                                   Place.Position[Axis].coefficient(Counter));
  return Result;
}

void StageWriter::writeDomain() {
  const int Axes = With.Out.Region.Axes;
  if (Place.Item) {
    Stage.Points = {With.Out.index(First.Loops[0].Hi), {}};
    for (int Axis = 0; Axis < Axes; ++Axis) {
      if (depends(With.Table, Place.Point[Axis]) & (OnStep | OnCarried))
        refuse("subscript", First.Does.Where, "these points move with time");
      Stage.Points->Coordinate[Axis] = translate(Place.Point[Axis].expr());
    }
    if (!Touches.empty())
      refuse("subscript", First.Does.Where,
             "the step changes where these points are");
    return;
  }
  const auto BoundOf = [&](const Polynomial &End) {
    return ir::Bound{With.Out.index(End.with(ir::step(), 0)),
                     End.coefficient(ir::step()).constantTerm()};
  };
  for (int Axis = 0; Axis < Axes; ++Axis) {
    const Interval Range = rangeOf(Place.Point[Axis], Points);
    Stage.Domain[Axis] = {BoundOf(Range.First), BoundOf(Range.Last + 1)};
    if (!Place.Counter[Axis])
      Stage.Order.push_back({Axis, false});
  }
  for (const NestLoop &Loop : First.Loops) {
    const int Axis =
        std::ranges::find(Place.Counter, Loop.Counter) - Place.Counter.begin();
    Stage.Order.push_back(
        {Axis, Loop.Descending !=
                   (Place.Position[Axis].coefficient(Loop.Counter) == -1)});
  }
  for (const Multiple &Each : First.Multiples) {
    Polynomial Rest = onAxes(Each.Value);
    const auto Take = [&](Expr Atom) {
      const int64_t Scale = Rest.coefficient(Atom).constantTerm();
      Rest = Rest.with(Atom, 0);
      return (Scale % Each.Modulus + Each.Modulus) % Each.Modulus;
    };
    ir::Congruence Made{{}, Take(ir::step()), nullptr, Each.Modulus};
    for (int Axis = 0; Axis < Axes; ++Axis)
      Made.PerAxis[Axis] = Take(ir::counter(Axis));
    Made.Constant = With.Out.index(Rest);
    Stage.Congruences.push_back(Made);
  }
}

Subscript StageWriter::subscript(Expr Address, const Box &Where) {
  std::vector<Polynomial> Facts;
  Subscript Found =
      subscriptOf(Address, Where, With.Time, Facts, With.Table, With.Out.Where);
  for (const Polynomial &Fact : Facts)
    With.Out.require(Fact, Where);
  return Found;
}

/// A read that lies more than the largest radius behind its point, in a sweep
/// that starts late enough for it. As a buffer of its own it would always fail
/// the test for overlap.
static bool reachesTooFar(const Polynomial &Offset, const Interval &Swept) {
  const int64_t Behind = -Offset.constant().value_or(0);
  return Behind > MaxRadius && Swept.First.constant() >= Behind &&
         (Swept.Last - Swept.First).constant().value_or(Behind) >= Behind;
}

/// The known buffer in which the address is nearest to this stage's point.
std::optional<Placement> StageWriter::choose(const Subscript &Address,
                                             Type Element, const Box &Where) {
  std::optional<Placement> Best;
  double Least = 0;
  for (const Placement &Each :
       With.Arrays.locate(Address, Element, Where, Place.Item)) {
    const Shape &Of = *Each.In->Of;
    const bool IsGrid =
        std::ranges::count(Of.Stride, 0) == ir::MaxAxes - With.Out.Region.Axes;
    bool Fits =
        IsGrid || Place.Rows == Coordinates() || Of.Stride == Coordinates();
    double Distance = 0;
    for (int Axis = 0; Axis < ir::MaxAxes; ++Axis) {
      if (Of.Stride[Axis] == 0)
        continue;
      if (Of.IsWritten && Place.Counter[Axis] &&
          reachesTooFar(Each.At[Axis] - Place.Position[Axis],
                        rangeOf(Place.Position[Axis], Where)))
        refuse("limit", With.Out.Where,
               ir::cat("the stencil's radius is more than ", MaxRadius));
      if (isNear(Each.At[Axis], Place.Position[Axis]))
        Distance +=
            std::abs((Each.At[Axis] - Place.Position[Axis]).constantTerm());
      else if (Place.Item || depends(With.Table, Each.At[Axis]) & Varying ||
               (!Of.IsWritten && Each.In->Origin[0].Levels.size() == 1))
        Fits = false;
      else
        Distance += MaxRadius * ir::MaxAxes + remoteness(Each, Where, With);
    }
    if (Fits && (!Best || Distance < Least)) {
      Best = Each;
      Least = Distance;
    }
  }
  return Best;
}

/// A coordinate that is the same at every point, and far from them. The copy of
/// a periodic ghost cell is a short step round the ring of all the cells.
ir::Index StageWriter::fixedIndex(const Placement &Found, int Axis,
                                  Interval &Range) {
  const Polynomial At = frameAt(Found, With).Point[Axis];
  const Polynomial &Here = Place.Point[Axis];
  Range = {At, At};
  if (const auto &Ring = Found.In->Of->Touched[Axis];
      Ring && !Place.Counter[Axis]) {
    const Polynomial Period = Ring->Last - Ring->First + 1;
    for (const int Sign : {1, -1}) {
      const Polynomial Unwrapped = At - Sign * Period;
      const Polynomial Beyond =
          Sign > 0 ? Ring->First - Unwrapped : Unwrapped - Ring->Last;
      if (isNear(Unwrapped, Here) && Beyond.constant() > 0 &&
          !(depends(With.Table, Period) & Varying)) {
        With.Out.require(Period - Beyond, {}, "empty");
        return {IndexForm::Wrapped, (Unwrapped - Here).constantTerm(),
                With.Out.index(Ring->First), With.Out.index(Ring->Last + 1)};
      }
    }
  }
  return {IndexForm::Fixed, 0, With.Out.index(At), nullptr};
}

ir::Index StageWriter::indexOf(const Placement &Found, const Subscript &Address,
                               int Axis, const Box &Where, Interval &Range) {
  Shape &Of = *Found.In->Of;
  const Polynomial &At = Found.At[Axis];
  if (!isNear(At, Place.Position[Axis]))
    return fixedIndex(Found, Axis, Range);
  ir::Index Made{IndexForm::Plain, (At - Place.Position[Axis]).constantTerm()};
  Expr Counter = Place.Counter[Axis];
  Range = rangeOf(Place.Point[Axis] + Made.Offset, Where);
  if (!Counter)
    return Made;
  const Interval Whole = rangeOf(At, Points);
  Interval Kept = Range;
  bool AtFirst = false, AtLast = false;
  if (const auto Bent = Address.Edges.find(Counter);
      Bent != Address.Edges.end()) {
    const Edge &Moves = Bent->second;
    const bool Flipped = At.coefficient(Counter) == -1;
    Made.Kind = Moves.Kind;
    Kept = Range = rangeOf(At, {{Counter, Moves.Inside}});
    AtFirst = Flipped ? Moves.AtLast : Moves.AtFirst;
    AtLast = Flipped ? Moves.AtFirst : Moves.AtLast;
    if (Moves.Kind == IndexForm::Wrapped) {
      (AtFirst ? Kept.Last : Kept.First) = AtFirst
                                               ? Kept.First + Moves.Period - 1
                                               : Kept.Last - Moves.Period + 1;
      for (const Polynomial &Fact :
           {Kept.Last - Range.Last, Range.First - Kept.First,
            Whole.First + Moves.Period - Kept.First,
            Kept.Last - Whole.Last + Moves.Period})
        With.Out.require(Fact);
      Range = Kept;
    }
  }
  if (std::ssize(Points) == With.Out.Region.Axes)
    Of.touch(Axis, Range);
  if (Made.Kind != IndexForm::Wrapped) {
    // Where a condition keeps the read from happening, any touched cell will
    // do.
    const auto &Touched = Of.Touched[Axis];
    if (Touched && !AtFirst && isNear(Touched->First, Kept.First))
      Kept.First = lesser(Kept.First, Touched->First);
    if (Touched && !AtLast && isNear(Touched->Last, Kept.Last))
      Kept.Last = greater(Kept.Last, Touched->Last);
    const bool Inside = (Whole.First - Kept.First).constant() >= 0 &&
                        (Kept.Last - Whole.Last).constant() >= 0;
    Made.Kind = Inside ? IndexForm::Plain : IndexForm::Clamped;
    Range = Inside ? Whole : Kept;
  }
  if (Made.Kind == IndexForm::Plain)
    return Made;
  if (depends(With.Table, Kept.First + Kept.Last * 2) & Varying)
    refuse("subscript", With.Out.Where, "this edge moves with time");
  With.Out.require(Kept.Last - Kept.First, {}, "empty");
  Made.Lo = With.Out.index(Kept.First);
  Made.Hi = With.Out.index(Kept.Last + 1);
  return Made;
}

Touch StageWriter::access(const Subscript &Address, Type Element,
                          bool IsWritten, const Box &Where) {
  auto Found = choose(Address, Element, Where);
  if (!Found) {
    With.Arrays.create(Address, Element, Place.Position, Where, Place.Item,
                       IsWritten);
    Found = choose(Address, Element, Where);
  }
  if (!Found)
    refuse("subscript", With.Out.Where,
           "this element is too far from the point");
  Touch Made{{Found->In->Number, {}, Found->StepOffset}, Found->In->Of, {}};
  Made.Where = With.Out.Where;
  for (int Axis = 0; Axis < With.Out.Region.Axes; ++Axis) {
    if (Made.Of->Stride[Axis] == 0)
      continue;
    Made.Element.At[Axis] =
        indexOf(*Found, Address, Axis, Where, Made.Range[Axis]);
    if (Place.Rows[Axis] != 0 && Made.Element.At[Axis].Kind == IndexForm::Plain)
      With.Out.guard(ir::binary(Op::Equal, Place.Rows[Axis].expr(),
                                With.Arrays.rowLength(*Made.Of, Axis).expr()),
                     "unequal-sizes");
  }
  // One coordinate of a flat index cannot be fixed while another is not.
  if (Place.Rows != Coordinates() ||
      frameAt(*Found, With).Rows != Coordinates()) {
    std::set<IndexForm> Kinds;
    for (int Axis = 0; Axis < With.Out.Region.Axes; ++Axis)
      if (Made.Of->Stride[Axis] != 0)
        Kinds.insert(Made.Element.At[Axis].Kind);
    for (int Axis = 0; Kinds.size() > 1 && Axis < With.Out.Region.Axes; ++Axis)
      if (Made.Of->Stride[Axis] != 0)
        Made.Element.At[Axis] = fixedIndex(*Found, Axis, Made.Range[Axis]);
  }
  return Made;
}

static bool isPlain(const ir::Access &Element) {
  return std::ranges::all_of(Element.At, [](const ir::Index &At) {
    return At.Kind == IndexForm::Plain;
  });
}

/// A stage's loads see memory from before its stores, so a value that the point
/// has stored already is passed on directly.
Expr StageWriter::forward(const Touch &Load, Expr Value) {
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
  const Reading &How = With.Table.reading(Read);
  With.Out.Where = How.Where;
  if (With.Table.isPointer(Read))
    refuse("subscript", How.Where, "a row's pointer is used as a value");
  const bool IsWritten = With.Time.isWritten(Read->Operands[0]);
  const Subscript Address = subscript(Read->Operands[0], Where);
  if (!IsWritten && !isLinear(Address, With.Table) &&
      !choose(Address, Read->ValueType, Where))
    return With.Arrays.lookup(
        Address, Read->ValueType, Where,
        [&](Expr Offset) { return value(Offset, Where); });
  Touch Load = access(Address, Read->ValueType, IsWritten, Where);
  Load.Order = 2 * How.Stamp;
  Load.IsHoisted =
      !First.Loops.empty() && How.Loop != First.Loops.back().Source;
  if (IsWritten)
    Touches.push_back(Load);
  return forward(Load, ir::load(Load.Element, Read->ValueType));
}

/// Compares a coordinate itself with a bound, so that edges can be peeled.
Expr StageWriter::comparison(Expr E, const Box &Where) {
  if (With.Table.depends(E) & Varying & ~OnCounters || Place.Item)
    return nullptr;
  Expander Expand(With.Table);
  const auto Found = Expand.relation(E);
  if (!Found || !Expand.Facts.empty() ||
      !isLinear({{{nullptr, {Found->Value}}}, {}}, With.Table))
    return nullptr;
  const Polynomial Value = onAxes(Found->Value);
  for (int Axis = 0; Axis < ir::MaxAxes; ++Axis) {
    Expr X = ir::counter(Axis);
    const auto Sign = Value.coefficient(X).constant();
    Expr Bound = Sign ? (Value.with(X, 0) * -*Sign).expr() : nullptr;
    if ((Sign == 1 || Sign == -1) && !(Bound->Variation & ir::WithAnyAxis))
      return ir::binary(Found->Kind == Op::GreaterEqual && Sign < 0
                            ? Op::LessEqual
                            : Found->Kind,
                        X, value(Bound, Where));
  }
  return nullptr;
}

Expr StageWriter::valueNode(Expr E, Rewriter &Self, const Box &Where) {
  Symbols &Table = With.Table;
  if (Table.depends(E) & OnFold && foldOf(E))
    refuse("reduction-use", With.Out.Where,
           "this uses '" + With.Step.Folds[*foldOf(E)].Name +
               "', which a sweep of the same step computes");
  if (!(Table.depends(E) & (OnCounters | OnRead | OnFold)))
    return With.Out.scalar(E);
  if (Table.symbol(E, Symbol::Form::Counter)) {
    if (!Points.contains(E))
      refuse("loop-form", With.Out.Where, "the counter of a block is used");
    return Rewriter([&](Expr Part, Rewriter &) {
      return Part->Variation & (ir::WithAnyAxis | ir::WithItem)
                 ? nullptr
                 : With.Out.scalar(Part);
    })(onAxes(Polynomial::of(E)).expr());
  }
  if (E->Kind == Op::Lookup)
    return read(E, Where);
  if (E->Kind == Op::Assuming) {
    With.Out.require(Expander(Table).modular(E->Operands[0]), Where, "empty");
    return Self(E->Operands[1]);
  }
  if (ir::isComparison(E->Kind))
    return comparison(E, Where);
  if (E->Kind != Op::Select)
    return With.Out.translate(E, Self);
  Expr Test = E->Operands[0];
  std::array<Expr, 2> Arms{};
  for (const int Arm : {0, 1}) {
    Box Taken = Where;
    if (Table.depends(E->Operands[Arm + 1]) & OnRead && !Place.Item)
      for (Expr Part : conjunctsOf(Arm ? negation(Test) : Test))
        narrow(Taken, Part, With.Out, Table);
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

void StageWriter::touchStore() {
  With.Out.Where = First.Does.Where;
  access(subscript(First.Does.Address, Points), First.Does.Value->ValueType,
         true, Points);
}

bool StageWriter::add(const Nest &Next, const Frame &Own) {
  if (Next.Loops != First.Loops || Next.Multiples != First.Multiples ||
      Own.Counter != Place.Counter || Own.Item != Place.Item ||
      Own.Rows != Place.Rows)
    return false;
  for (int Axis = 0; Axis < ir::MaxAxes; ++Axis)
    if (Place.Counter[Axis] || Place.Item
            ? !isNear(Own.Position[Axis], Place.Position[Axis])
            : Own.Position[Axis] != Place.Position[Axis])
      return false;
  const Effect &Does = Next.Does;
  const size_t Known = Touches.size();
  With.Out.Where = Does.Where;
  Expr Condition = Does.When.empty() ? nullptr : translate(allOf(Does.When));
  Expr Value = translate(Does.Value);
  if (Separate) {
    Touches.resize(Known);
    return false;
  }
  With.Out.Where = Does.Where;
  if (Next.Reduction) {
    const ir::Reduction &Into = With.Out.Region.Reductions[*Next.Reduction];
    Expr Running = ir::reduced(*Next.Reduction, Into.ValueType);
    Stage.ReductionUpdates.push_back(
        {*Next.Reduction, Value, Condition,
         Does.Update && isReal(Into.ValueType) &&
                 Does.Update->ValueType == Into.ValueType
             ? substitute(translate(Does.Update),
                          ir::reduced(0, Into.ValueType), Running)
             : nullptr});
    return true;
  }
  const Subscript Address = subscript(Does.Address, Points);
  Touch Store = access(Address, Value->ValueType, true, Points);
  for (int Axis = 0; Axis < With.Out.Region.Axes; ++Axis)
    if (!isPlain(Store.Element) ||
        (Place.Counter[Axis] && Store.Of->Stride[Axis] == 0))
      refuse("subscript", Does.Where,
             "the element of '" + nameOf(With.Table, Address.Phases[0].Root) +
                 "' that this stores does not follow the loop counters");
  Store.IsStore = true;
  Store.Order = StoreOrders.emplace_back(Next.Order);
  Touches.push_back(Store);
  Stage.Stores.push_back({Store.Element, Value, Condition});
  return true;
}

} // namespace stencilc::frontend
