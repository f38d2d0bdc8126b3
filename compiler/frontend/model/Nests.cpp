#include "frontend/model/Nests.h"

#include "frontend/model/Subscripts.h"

#include <algorithm>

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

bool narrow(Box &Points, Expr Test, Translator &Out, Symbols &Table) {
  if (Table.depends(Test) & Varying & ~OnCounters)
    return false;
  Expander Expand(Table);
  const auto Found = Expand.relation(Test);
  for (auto &[Counter, Range] : Points) {
    const auto Sign = Found ? Found->Value.coefficient(Counter).constant() : 0;
    if (Sign != 1 && Sign != -1)
      continue;
    const Polynomial Root = Found->Value.with(Counter, 0) * -*Sign;
    Interval Kept = Range;
    if (Found->Kind == Op::GreaterEqual &&
        isNear(Root, *Sign > 0 ? Kept.First : Kept.Last))
      *Sign > 0 ? Kept.First = greater(Kept.First, Root)
                : Kept.Last = lesser(Kept.Last, Root);
    else if (Found->Kind == Op::NotEqual && Root == Kept.First)
      Kept.First = Root + 1;
    else if (Found->Kind == Op::NotEqual && Root == Kept.Last)
      Kept.Last = Root - 1;
    else if (Found->Kind == Op::Equal &&
             (Root == Kept.First || Root == Kept.Last))
      Kept = {Root, Root};
    else
      return false;
    if ((Kept.Last - Kept.First).constant().value_or(0) < 0)
      return false;
    if (Found->Kind == Op::Equal)
      Expand.Facts.push_back(Range.Last - Range.First);
    for (const Polynomial &Fact : Expand.Facts)
      Out.require(Fact, Points);
    Range = Kept;
    return true;
  }
  return false;
}

/// `Value` with each residue replaced by its dividend, if it is then linear.
static std::optional<Multiple> asMultiple(const Polynomial &Value,
                                          int64_t Modulus, Symbols &Table) {
  for (Expr Atom : Value.atoms()) {
    if (!(Table.depends(Atom) & Varying))
      continue;
    if (const auto Found = residueOf(Atom);
        Found && Found->Modulus % Modulus == 0)
      return asMultiple(
          Value.with(Atom, Expander(Table).modular(Found->Dividend)), Modulus,
          Table);
    if ((Atom != ir::step() && !Table.symbol(Atom, Symbol::Form::Counter)) ||
        !Value.coefficient(Atom).constant())
      return std::nullopt;
  }
  return Multiple{Value, Modulus};
}

/// A test of a colour: one residue against a constant, or against another.
static bool addColour(Nest &Into, Expr Test, Translator &Out, Symbols &Table) {
  Expander Expand(Table);
  const auto Found =
      Table.depends(Test) & OnCounters ? Expand.relation(Test) : std::nullopt;
  if (!Found || Found->Kind == Op::GreaterEqual)
    return false;
  int64_t Modulus = 0, Least = Found->Value.constantTerm(), Most = Least;
  for (Expr Atom : Found->Value.atoms()) {
    const auto Part = residueOf(Atom);
    const auto Sign = Found->Value.coefficient(Atom).constant();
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
    Expand.Facts.push_back(Dividend);
  }
  // Between these, 0 is the only multiple.
  if (Least <= -Modulus || Most >= Modulus ||
      (Found->Kind == Op::NotEqual && Modulus != 2))
    return false;
  const auto Colour =
      asMultiple(Found->Value + (Found->Kind == Op::NotEqual), Modulus, Table);
  if (!Colour)
    return false;
  for (const Polynomial &Fact : Expand.Facts)
    Out.require(Fact, boxOf(Into.Loops));
  Into.Multiples.push_back(*Colour);
  return true;
}

/// A loop with a stride starts at a point that may vary, within one stride.
static void addStride(Nest &Into, NestLoop &Loop, Translator &Out,
                      Symbols &Table) {
  Polynomial &Start = Loop.Descending ? Loop.Hi : Loop.Lo;
  const auto Found =
      asMultiple(Polynomial::of(Loop.Counter) - Start + Loop.Descending,
                 Loop.Stride, Table);
  const Polynomial Varied = Start;
  int64_t Spread = 0;
  for (Expr Atom : Varied.atoms())
    if (const auto Part = residueOf(Atom);
        Part && Table.depends(Atom) & Varying) {
      const int64_t Scale =
          Start.coefficient(Atom).constant().value_or(Loop.Stride);
      Start = Start.with(
          Atom, (Scale < 0) != Loop.Descending ? Part->Modulus - 1 : 0);
      Spread += std::abs(Scale) * (Part->Modulus - 1);
      Out.require(Polynomial::of(Atom), boxOf(Into.Loops));
    }
  if (!Found || Spread >= Loop.Stride)
    refuse("loop-form", Out.Where,
           "where this strided loop starts is not modelled");
  Into.Multiples.push_back(*Found);
}

/// Whether `Value` is the lesser of the two, written as a choice.
static bool isLesser(const Polynomial &Value, const Polynomial &A,
                     const Polynomial &B, Symbols &Table) {
  if (Value.atoms().size() != 1)
    return false;
  Expr Atom = *Value.atoms().begin();
  Expr Choice = Atom->Kind == Op::Convert ? Atom->Operands[0] : Atom;
  if (Choice->Kind != Op::Select)
    return false;
  Expander Expand(Table);
  const auto Test = Expand.relation(Choice->Operands[0]);
  const Polynomial X = Value.with(Atom, Expand.modular(Choice->Operands[1]));
  const Polynomial Y = Value.with(Atom, Expand.modular(Choice->Operands[2]));
  return Test && Test->Kind == Op::GreaterEqual &&
         (Test->Value == Y - X || Test->Value == Y - X - 1) &&
         ((X == A && Y == B) || (X == B && Y == A));
}

/// Replaces a loop over blocks and the loop within a block by one loop.
static bool mergeBlocks(Nest &Into, size_t Outer, const Polynomial &Size,
                        Symbols &Table) {
  const NestLoop Blocks = Into.Loops[Outer];
  const Polynomial Start = Polynomial::of(Blocks.Counter);
  for (NestLoop &Inner : Into.Loops)
    if (!Blocks.Descending && Inner.Lo == Start &&
        isLesser(Inner.Hi, Start + Size, Blocks.Hi, Table)) {
      Inner.Lo = Blocks.Lo;
      Inner.Hi = Blocks.Hi;
      Into.Loops.erase(Into.Loops.begin() + Outer);
      return Into.IsReordered = true;
    }
  return false;
}

/// A length or a bound that is the same in every phase, behind a guard.
static Expr steady(Expr E, Recurrences &Time, Translator &Out, Symbols &Table) {
  return Rewriter([&](Expr Part, Rewriter &) -> Expr {
    // A length is bytes over a constant. The guard must not divide by anything
    // else, which the loop may do only after a test for zero.
    const auto MayTrap = [](Expr Within) {
      return (Within->Kind == Op::Divide || Within->Kind == Op::Remainder) &&
             ir::constantOf(Within->Operands[1]).value_or(0) <= 0;
    };
    if (Part->Kind != Op::Divide || (Table.depends(Part) & Varying) != OnStep ||
        std::ranges::any_of(ir::nodesOf({Part}), MayTrap) ||
        (Table.depends(Time.withPhases(Part)) & Varying) != OnPhase)
      return nullptr;
    std::vector<Expr> Values(Time.phaseCount());
    for (int Phase = 0; Phase < Time.phaseCount(); ++Phase)
      Values[Phase] = Time.atPhase(Time.withPhases(Part), Phase);
    Expr First = std::ranges::min(Values, ir::ById());
    for (Expr Value : Values)
      Out.guard(ir::binary(Op::Equal, Value, First), "unequal-sizes");
    return First;
  })(E);
}

static void rewriteAll(Effect &Does, const std::function<Expr(Expr)> &Change) {
  for (Expr *Part : {&Does.Address, &Does.Value, &Does.Update})
    *Part = *Part ? Change(*Part) : nullptr;
  std::ranges::transform(Does.When, Does.When.begin(), Change);
}

/// The row length `n` of a flat loop that uses `k / n` or `k % n`.
static Expr rowLengthIn(const Nest &Flat, Symbols &Table) {
  Expr Counter = Flat.Loops.back().Counter;
  std::vector<Expr> Roots = Flat.Does.When;
  Roots.insert(Roots.end(), {Flat.Does.Address, Flat.Does.Value});
  const std::vector<Expr> Parts = ir::nodesOf(Roots);
  for (Expr Part : Parts)
    if (Part->Kind == Op::Divide && isInteger(Part->ValueType) &&
        !(Table.depends(Part->Operands[1]) & Varying) &&
        Expander(Table).modular(Part->Operands[0]) == Polynomial::of(Counter) &&
        std::ranges::binary_search(
            Parts,
            ir::binary(Op::Remainder, Part->Operands[0], Part->Operands[1]),
            ir::ById()))
      return Part->Operands[1];
  return nullptr;
}

Nest nestOf(const Effect &Source, const Trace &Step, Recurrences &Time,
            Translator &Out, Symbols &Table) {
  const auto Resolve = [&](Expr E) {
    return steady(Time.resolve(E), Time, Out, Table);
  };
  Nest Made;
  Made.Does = Source;
  rewriteAll(Made.Does, Resolve);
  Expander Expand(Table);
  std::vector<Polynomial> Strides;
  for (const int Number : Source.Loops) {
    const Sweep &Range = Step.Sweeps[Number];
    Made.Loops.push_back({Range.Counter, Expand.exact(Resolve(Range.Lo)),
                          Expand.exact(Resolve(Range.Hi)), Range.Descending,
                          Number});
    Strides.push_back(Expand.exact(Resolve(Range.Stride)));
    Made.IsBulk = Range.IsBulk;
    for (Expr Fact : Range.Facts)
      Expand.Facts.push_back(Expand.exact(Resolve(Fact)));
  }
  const Box Written = boxOf(Made.Loops);
  // A loop without points has no last one to take a value from.
  const bool IsSample = Source.Fold >= 0 && Step.Folds[Source.Fold].IsSample;
  if (IsSample)
    for (const NestLoop &Loop : Made.Loops)
      Out.require(Loop.Hi - Loop.Lo - 1, Written, "empty");
  for (int Depth = Made.Loops.size() - 1; Depth >= 0; --Depth) {
    Out.Where = Step.Sweeps[Made.Loops[Depth].Source].Where;
    if (Strides[Depth] == 1 || mergeBlocks(Made, Depth, Strides[Depth], Table))
      continue;
    if (!Strides[Depth].constant())
      refuse("loop-form", Out.Where,
             "the stride of this loop is not a constant");
    Made.Loops[Depth].Stride = *Strides[Depth].constant();
    addStride(Made, Made.Loops[Depth], Out, Table);
  }
  for (const NestLoop &Loop : Made.Loops)
    for (const Polynomial &End : {Loop.Lo, Loop.Hi}) {
      Table.requireKnown(End.expr());
      if (!End.coefficient(ir::step()).constant() ||
          depends(Table, End.with(ir::step(), 0)) & Varying)
        refuse(
            "loop-form", Step.Sweeps[Loop.Source].Where,
            "a bound of this loop varies from row to row, or unevenly in time");
    }
  for (const Polynomial &Fact : Expand.Facts)
    Out.require(Fact, Written);
  Out.Where = Source.Where;
  if (Made.Loops.size() == 1 && Made.Loops[0].Lo == 0 && Made.Multiples.empty())
    if (Expr Length = rowLengthIn(Made, Table))
      splitIntoRows(Made, {Expander(Table).modular(Length)}, Out, Table);

  Box Points = boxOf(Made.Loops);
  Path Left;
  for (Expr Whole : Made.Does.When)
    for (Expr Test : conjunctsOf(Whole))
      if (IsSample || Source.Kind == Effect::Form::Failure ||
          (!narrow(Points, Test, Out, Table) &&
           !addColour(Made, Test, Out, Table)))
        Left.push_back(Test);
  Made.Does.When = Left;
  for (NestLoop &Loop : Made.Loops) {
    Loop.Lo = Points[Loop.Counter].First;
    Loop.Hi = Points[Loop.Counter].Last + 1;
  }
  return Made;
}

void splitIntoRows(Nest &Flat, const std::vector<Polynomial> &Lengths,
                   Translator &Out, Symbols &Table) {
  const NestLoop Whole = Flat.Loops.back();
  Flat.Loops.pop_back();
  Polynomial Unit = 1;
  for (const Polynomial &Length : Lengths) {
    Out.require(Length - 1, {}, "empty");
    Unit = Unit * Length;
  }
  const Polynomial Count = divided(Whole.Hi - Whole.Lo, Unit);
  Out.require(Count * Unit - (Whole.Hi - Whole.Lo), {}, "partial-row");
  const int Depth = Table.symbol(Whole.Counter)->Offset;
  Polynomial Position;
  for (size_t Place = 0; Place <= Lengths.size(); ++Place) {
    Expr Counter = Table.counter((Depth + Place) % MaxLoopDepth);
    const Polynomial &Extent = Place == 0 ? Count : Lengths[Place - 1];
    Flat.Loops.push_back({Counter, 0, Extent, Whole.Descending, Whole.Source});
    Position = Position * Extent + Polynomial::of(Counter);
  }
  Rewriter Split([&](Expr E, Rewriter &) -> Expr {
    if (E == Whole.Counter)
      return (Whole.Lo + Position).expr();
    if ((E->Kind != Op::Divide && E->Kind != Op::Remainder) ||
        isReal(E->ValueType) || Lengths.size() != 1 || Whole.Lo != 0)
      return nullptr;
    Expander Expand(Table);
    if (Expand.modular(E->Operands[0]) != Polynomial::of(Whole.Counter) ||
        Expand.modular(E->Operands[1]) != Unit)
      return nullptr;
    return exactly(Flat.Loops.end()[E->Kind == Op::Divide ? -2 : -1].Counter,
                   E->ValueType);
  });
  rewriteAll(Flat.Does, std::ref(Split));
}

void excludeFailure(const Nest &Failure, Translator &Out, Symbols &Table) {
  const Box Points = boxOf(Failure.Loops);
  // It is enough that the innermost test fails wherever the others let it run.
  Box Reached = Points;
  for (Expr Test : Failure.Does.When)
    if (Test != Failure.Does.When.back())
      narrow(Reached, Test, Out, Table);
  if (Failure.Does.When.empty())
    refuse("control-flow", Failure.Does.Where,
           "the program ends inside a sweep");
  for (Expr Needed : conjunctsOf(negation(Failure.Does.When.back()))) {
    if (!(Table.depends(Needed) & Varying))
      Out.guard(Needed, "assertion");
    else if (Table.depends(Needed) & Varying & ~OnCounters ||
             !holdsThroughout(Needed, Reached, Out, Table))
      refuse("control-flow", Failure.Does.Where,
             "whether the program ends here is known only during the sweep");
  }
}

} // namespace stencilc::frontend
