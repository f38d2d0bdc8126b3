#include "frontend/model/Nests.h"

#include "frontend/eval/Budget.h"
#include "frontend/model/Subscripts.h"

#include <algorithm>
#include <ranges>

namespace stencilc::frontend {

Box boxOf(const std::vector<NestLoop> &Loops) {
  Box Points;
  for (const NestLoop &Loop : Loops)
    Points[Loop.Counter] = {Loop.Lo, Loop.Hi - 1};
  return Points;
}

bool isNear(const Polynomial &A, const Polynomial &B) {
  const auto Distance = (A - B).constant();
  return Distance && *Distance >= -MaxRadius && *Distance <= MaxRadius;
}

bool narrow(Box &Points, Expr Test, RegionBuilder &Builder,
            SymbolTable &Symbols) {
  if (Symbols.depends(Test) & Varying & ~OnCounters)
    return false;
  Expander Expand(Symbols);
  const auto Comparison = Expand.relation(Test);
  for (auto &[Counter, Range] : Points) {
    const auto Sign =
        Comparison ? Comparison->Value.coefficient(Counter).constant() : 0;
    if (Sign != 1 && Sign != -1)
      continue;
    const Polynomial Root = Comparison->Value.with(Counter, 0) * -*Sign;
    Interval Kept = Range;
    if (Comparison->Kind == Op::GreaterEqual &&
        isNear(Root, *Sign > 0 ? Kept.First : Kept.Last))
      *Sign > 0 ? Kept.First = greater(Kept.First, Root)
                : Kept.Last = lesser(Kept.Last, Root);
    else if (Comparison->Kind == Op::NotEqual && Root == Kept.First)
      Kept.First = Root + 1;
    else if (Comparison->Kind == Op::NotEqual && Root == Kept.Last)
      Kept.Last = Root - 1;
    else if (Comparison->Kind == Op::Equal &&
             (isNear(Root, Kept.First) || isNear(Root, Kept.Last)))
      Kept = {Root, Root};
    else
      return false;
    const std::array Margins = {Range.Last - Kept.Last,
                                Kept.First - Range.First};
    for (const Polynomial &Room :
         {Kept.Last - Kept.First, Margins[0], Margins[1]})
      if (Room.constant().value_or(0) < 0)
        return false;
    if (Comparison->Kind == Op::Equal)
      Expand.Checks.insert(Expand.Checks.end(), Margins.begin(), Margins.end());
    for (const Polynomial &Check : Expand.Checks)
      Builder.require(Check, Points);
    Range = Kept;
    return true;
  }
  return false;
}

/// `Value` with each residue replaced by its dividend, if it is then linear.
static std::optional<NestCongruence>
asCongruence(const Polynomial &Value, int64_t Modulus, SymbolTable &Symbols) {
  for (Expr Atom : Value.atoms()) {
    if (!(Symbols.depends(Atom) & Varying))
      continue;
    if (const auto Remainder = residueOf(Atom);
        Remainder && Remainder->Modulus % Modulus == 0)
      return asCongruence(
          Value.with(Atom, Expander(Symbols).modular(Remainder->Dividend)),
          Modulus, Symbols);
    if ((Atom != ir::step() && !Symbols.symbol(Atom, Symbol::Form::Counter)) ||
        !Value.coefficient(Atom).constant())
      return std::nullopt;
  }
  return NestCongruence{Value, Modulus};
}

/// Turns the test of a multicolour ordering, such as `(i + j) % 2 == c`, into a
/// congruence. It must compare a residue with a constant or with another
/// residue.
static bool addColour(Nest &Into, Expr Test, RegionBuilder &Builder,
                      SymbolTable &Symbols) {
  Expander Expand(Symbols);
  const auto Comparison =
      Symbols.depends(Test) & OnCounters ? Expand.relation(Test) : std::nullopt;
  if (!Comparison || Comparison->Kind == Op::GreaterEqual)
    return false;
  int64_t Modulus = 0, Least = Comparison->Value.constantTerm(), Most = Least;
  for (Expr Atom : Comparison->Value.atoms()) {
    const auto Part = residueOf(Atom);
    const auto Sign = Comparison->Value.coefficient(Atom).constant();
    if (!Part || (Modulus && Part->Modulus != Modulus) ||
        (Sign != 1 && Sign != -1))
      return false;
    Modulus = Part->Modulus;
    (*Sign > 0 ? Most : Least) += *Sign * (Modulus - 1);
    if (!Part->MayBeNegative && !(Modulus & (Modulus - 1)))
      continue;
    const Polynomial Dividend = Expand.exact(Part->Dividend);
    if (Dividend != Expand.modular(Part->Dividend))
      return false;
    Expand.Checks.push_back(Dividend);
  }
  // The difference must stay strictly between -Modulus and Modulus, where being
  // 0 is the same as being divisible.
  if (Least <= -Modulus || Most >= Modulus ||
      (Comparison->Kind == Op::NotEqual && Modulus != 2))
    return false;
  const auto Colour = asCongruence(
      Comparison->Value + (Comparison->Kind == Op::NotEqual), Modulus, Symbols);
  if (!Colour)
    return false;
  for (const Polynomial &Check : Expand.Checks)
    Builder.require(Check, boxOf(Into.Loops));
  Into.Congruences.push_back(*Colour);
  return true;
}

/// Turns a stride into a congruence. The loop's start may vary from row to row
/// by less than one stride, as in red-black ordering.
static void addStride(Nest &Into, NestLoop &Loop, RegionBuilder &Builder,
                      SymbolTable &Symbols) {
  const int64_t Stride = Loop.Stride.constantTerm();
  Polynomial &Start = Loop.Descending ? Loop.Hi : Loop.Lo;
  const auto Congruence = asCongruence(
      Polynomial::of(Loop.Counter) - Start + Loop.Descending, Stride, Symbols);
  const Polynomial Varied = Start;
  int64_t Spread = 0;
  for (Expr Atom : Varied.atoms())
    if (const auto Part = residueOf(Atom);
        Part && Symbols.depends(Atom) & Varying) {
      const int64_t Scale = Start.coefficient(Atom).constant().value_or(Stride);
      Start = Start.with(
          Atom, (Scale < 0) != Loop.Descending ? Part->Modulus - 1 : 0);
      Spread += std::abs(Scale) * (Part->Modulus - 1);
      Builder.require(Polynomial::of(Atom), boxOf(Into.Loops));
    }
  if (!Congruence || Spread >= Stride)
    refuse(Obstacle::VaryingBound, Builder.Where,
           "the start of this strided loop varies from row to row");
  Into.Congruences.push_back(*Congruence);
}

/// Replaces each length that depends on the state, such as the size of
/// whichever vector is current, by its value in one state. Guards check that
/// all are equal.
static Expr sameInEveryState(Expr E, Recurrences &Evolution,
                             RegionBuilder &Builder, SymbolTable &Symbols) {
  return Rewriter([&](Expr Part, Rewriter &) -> Expr {
    // A length is bytes over a constant. The guard must not divide by anything
    // else, which the loop may do only after a test for zero.
    const auto MayTrap = [](Expr Within) {
      return (Within->Kind == Op::Divide || Within->Kind == Op::Remainder) &&
             ir::constantOf(Within->Operands[1]).value_or(0) <= 0;
    };
    if (Part->Kind != Op::Divide ||
        (Symbols.depends(Part) & Varying) != OnStep ||
        std::ranges::any_of(ir::nodesOf({Part}), MayTrap) ||
        (Symbols.depends(Evolution.withPeriodicSymbols(Part)) & Varying) !=
            OnPeriodic)
      return nullptr;
    std::vector<Expr> Values(Evolution.stateCount());
    for (int State = 0; State < Evolution.stateCount(); ++State)
      Values[State] =
          Evolution.inState(Evolution.withPeriodicSymbols(Part), State);
    Expr First = std::ranges::min(Values, ir::ById());
    for (Expr Value : Values)
      Builder.guard(ir::binary(Op::Equal, Value, First), "unequal-sizes");
    return First;
  })(E);
}

void rewriteEffect(Effect &Action, const std::function<Expr(Expr)> &Change) {
  for (Expr *Part : {&Action.Address, &Action.Value, &Action.Update})
    *Part = *Part ? Change(*Part) : nullptr;
  std::ranges::transform(Action.When, Action.When.begin(), Change);
}

std::vector<Expr> expressionsOf(const Effect &Action) {
  std::vector<Expr> All = Action.When;
  All.insert(All.end(), {Action.Address, Action.Value, Action.Update});
  std::erase(All, nullptr);
  return All;
}

static bool isSample(const Effect &Action, const Trace &Step) {
  return Action.ReductionId >= 0 &&
         Step.Reductions[Action.ReductionId].IsSample;
}

bool selectsPoints(const Effect &Action, const Trace &Step) {
  return !isSample(Action, Step) && Action.Kind != Effect::Form::Failure;
}

[[noreturn]] static void refuseRange(const NestLoop &Loop, const Trace &Step,
                                     SymbolTable &Symbols) {
  if (depends(Symbols, Loop.Lo) & depends(Symbols, Loop.Hi) & OnCounters &&
      !(depends(Symbols, Loop.Lo) & OnRead) &&
      (Loop.Hi - Loop.Lo).constant() > UnrollLimits().Inner)
    refuse(Obstacle::Blocks, Step.Sweeps[Loop.Source].Where,
           "this loop runs over one block, and the blocks cannot be merged "
           "into one sweep");
  refuse(Obstacle::VaryingBound, Step.Sweeps[Loop.Source].Where,
         "a bound of this loop varies from row to row, or unevenly in time");
}

Nest nestOf(const Effect &Source, const Trace &Step, Recurrences &Evolution,
            RegionBuilder &Builder, SymbolTable &Symbols) {
  BudgetScope::allowFor(Step.Effects.size());
  const auto Resolve = [&](Expr E) {
    return sameInEveryState(Evolution.resolve(E), Evolution, Builder, Symbols);
  };
  Nest Built;
  Built.Action = Source;
  rewriteEffect(Built.Action, Resolve);
  Expander Expand(Symbols);
  for (const int Number : Source.Loops) {
    const Sweep &Range = Step.Sweeps[Number];
    Built.Loops.push_back({Range.Counter, Expand.exact(Resolve(Range.Lo)),
                           Expand.exact(Resolve(Range.Hi)), Range.Descending,
                           Number, Expand.exact(Resolve(Range.Stride))});
    Built.IsBulk = Range.IsBulk;
    for (Expr Check : Range.Checks)
      Expand.Checks.push_back(Expand.exact(Resolve(Check)));
  }
  for (const NestLoop &Loop : Built.Loops)
    for (const Polynomial &Part : {Loop.Lo, Loop.Hi, Loop.Stride}) {
      Symbols.requireKnown(Part.expr());
      if (depends(Symbols, Part) & Varying & ~(OnCounters | OnStep))
        refuseRange(Loop, Step, Symbols);
    }
  const Box Written = boxOf(Built.Loops);
  // An empty loop has no last point to take a value from.
  if (isSample(Source, Step))
    for (const NestLoop &Loop : Built.Loops)
      Builder.require(Loop.Hi - Loop.Lo - 1, Written, "empty");
  for (const Polynomial &Check : Expand.Checks)
    Builder.require(Check, Written);
  return Built;
}

void makeBox(Nest &Changed, const Trace &Step, RegionBuilder &Builder,
             SymbolTable &Symbols) {
  for (NestLoop &Loop : std::views::reverse(Changed.Loops)) {
    Builder.Where = Step.Sweeps[Loop.Source].Where;
    if (!Loop.Stride.constant())
      refuse(Obstacle::TripCount, Builder.Where,
             "the stride of this loop is not a constant");
    if (Loop.Stride != 1)
      addStride(Changed, Loop, Builder, Symbols);
  }
  for (const NestLoop &Loop : Changed.Loops)
    for (const Polynomial &End : {Loop.Lo, Loop.Hi})
      if (!End.coefficient(ir::step()).constant() ||
          depends(Symbols, End.with(ir::step(), 0)) & Varying)
        refuseRange(Loop, Step, Symbols);
  Builder.Where = Changed.Action.Where;

  Box Points = boxOf(Changed.Loops);
  PathCondition Left;
  for (Expr Whole : Changed.Action.When)
    for (Expr Test : conjunctsOf(Whole))
      if (!selectsPoints(Changed.Action, Step) ||
          (!narrow(Points, Test, Builder, Symbols) &&
           !addColour(Changed, Test, Builder, Symbols)))
        Left.push_back(Test);
  Changed.Action.When = Left;
  for (NestLoop &Loop : Changed.Loops) {
    Loop.Lo = Points[Loop.Counter].First;
    Loop.Hi = Points[Loop.Counter].Last + 1;
  }
}

void excludeFailure(const Nest &Failure, RegionBuilder &Builder,
                    SymbolTable &Symbols) {
  const Box Points = boxOf(Failure.Loops);
  // It is enough that the innermost test fails wherever the others let it run.
  Box Reached = Points;
  for (Expr Test : Failure.Action.When)
    if (Test != Failure.Action.When.back())
      narrow(Reached, Test, Builder, Symbols);
  if (Failure.Action.When.empty())
    refuse(Obstacle::EarlyExit, Failure.Action.Where,
           "the program ends inside a sweep");
  for (Expr Needed : conjunctsOf(negation(Failure.Action.When.back()))) {
    if (!(Symbols.depends(Needed) & Varying))
      Builder.guard(Needed, "assertion");
    else if (Symbols.depends(Needed) & Varying & ~OnCounters ||
             !holdsThroughout(Needed, Reached, Builder, Symbols))
      refuse(Obstacle::EarlyExit, Failure.Action.Where,
             "whether the program ends here is known only during the sweep");
  }
}

} // namespace stencilc::frontend
