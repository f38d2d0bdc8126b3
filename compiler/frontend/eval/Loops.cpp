// A loop inside a step is unrolled if it is short and constant. Any other is a
// sweep: its body is evaluated once, for a symbolic counter.
#include "frontend/eval/Evaluator.h"

#include "frontend/eval/Names.h"
#include "ir/Text.h"

#include <algorithm>

namespace stencilc::frontend {

/// Nests of short loops multiply, and the analysis takes time with the square
/// of their stores. A loop of many trips is more likely to be over a grid.
static size_t mostEffects(int Trips) {
  return Trips > UnrollLimits().Outer ? 64 : 256;
}

/// Elements at constant subscripts are followed as scalars, and every branch
/// copies them all. A loop that sets more of them is taken to be over a grid.
constexpr size_t MaxUnrolledCells = 512;

/// The most trips of a loop with effects that is unrolled inside these sweeps.
static int mostTrips(const UnrollLimits &Limits, const std::vector<int> &Open) {
  return Open.empty() ? Limits.Outer : Limits.Inner;
}

void Evaluator::loop(const Node &N) {
  ++At.Breakables;
  const auto Trips = countTrips(
      N, std::max(mostTrips(Given.Unroll, At.Loops), Given.Unroll.Storeless));
  const Checkpoint Before = save();
  if (!Trips || !unroll(N, *Trips)) {
    restore(Before);
    sweep(N);
  }
  --At.Breakables;
}

/// Also folds a test such as `i - 1 <= i + 1`.
Expr Evaluator::loopTest(const Node &N) {
  Expr Test = bareTest(run(*N.Children[0]));
  Expander Expand(Table);
  const auto Found = Expand.relation(Test);
  const auto Value = Found ? Found->Value.constant() : std::nullopt;
  if (!Value || ir::constantOf(Test))
    return Test;
  for (const Polynomial &Fact : Expand.Facts) {
    Effect &Check = record(Effect::Form::Failure, N);
    Check.When.push_back(ir::binary(Op::Less, Fact.expr(), ir::integer(0)));
  }
  return ir::binary(Found->Kind, ir::integer(*Value), ir::integer(0));
}

/// Runs only the test and the increment, and then forgets that it did.
std::optional<int> Evaluator::countTrips(const Node &N, int Limit) {
  const Checkpoint Before = save();
  std::optional<int> Trips;
  for (int Count = N.TestsAfterBody; Count <= Limit && !Trips; ++Count) {
    const auto Continues = ir::constantOf(loopTest(N));
    if (!Continues)
      break;
    if (*Continues == 0)
      Trips = Count;
    else
      run(*N.Children[2]);
  }
  restore(Before);
  return Trips;
}

void Evaluator::iterate(const Node &N) {
  const size_t Mark = Pending.size(), Declared = At.Declared.size();
  const Path Entry = Now.When;
  run(*N.Children[1]);
  arrive(Form::Continue, Mark, Entry);
  run(*N.Children[2]);
  leaveScope(Declared);
}

/// Fails if the body changes the number of trips, or is too long for a loop
/// with effects.
bool Evaluator::unroll(const Node &N, int Trips) {
  const size_t Mark = Pending.size();
  const Path Entry = Now.When;
  const size_t Before = Result.Effects.size(), Cells = Now.Cells.size();
  for (int Count = 0; Now.Live; ++Count) {
    const auto Continues =
        N.TestsAfterBody && Count == 0 ? 1 : ir::constantOf(loopTest(N));
    if (Continues == 0)
      break;
    if (!Continues || Count == Trips)
      return false;
    const ExprMap Earlier = &N == At.Divided ? Now.Cells : ExprMap();
    iterate(N);
    if (&N == At.Divided)
      forgetThreadsValues(N, Earlier);
    const size_t Effects = Result.Effects.size() - Before;
    if (Effects > 0 && Trips > mostTrips(Given.Unroll, At.Loops))
      return false;
    if (Effects > mostEffects(Trips))
      refuse("limit", where(N),
             ir::cat("this loop has more than ", mostEffects(Trips),
                     " stores once unrolled"));
    if (Now.Cells.size() > Cells + MaxUnrolledCells)
      refuse("limit", where(N),
             ir::cat("this loop sets more than ", MaxUnrolledCells,
                     " elements once unrolled"));
  }
  arrive(Form::Break, Mark, Entry);
  return true;
}

int Evaluator::openSweep(const Node &N) {
  if (At.Loops.size() == MaxLoopDepth)
    refuse("limit", where(N),
           ir::cat("loops are nested more than ", MaxLoopDepth, " deep"));
  Sweep &New = Result.Sweeps.emplace_back();
  New.Counter = Table.counter(At.Loops.size());
  New.Lo = New.Hi = New.Stride = ir::integer(1);
  New.Where = where(N);
  return At.Loops.emplace_back(Result.Sweeps.size() - 1);
}

/// Evaluates one iteration, with a symbol for what the one before left in each
/// cell that changes. Returns the test, and leaves the sweep open.
Expr Evaluator::runSymbolically(const Node &N, ExprSet &Changed) {
  std::set<const Variable *> Inner;
  forEachNode(N, [&](const Node &Part) {
    if (Part.Kind == Form::Declare)
      Inner.insert(Part.Var);
    if (Part.Kind == Form::Assign && Part.Children[0]->Kind == Form::Address &&
        !Inner.contains(Part.Children[0]->Var))
      if (Expr Cell = cellAt(Table.address(*Part.Children[0]->Var), Part.Type))
        Changed.insert(Cell);
  });
  const Checkpoint Before = save();
  const int Depth = At.Loops.size();
  for (;;) {
    openSweep(N);
    for (Expr Cell : Changed)
      Now.Cells[Cell] = Table.previous(Cell, Depth);
    Expr Test = N.TestsAfterBody ? nullptr : run(*N.Children[0]);
    iterate(N);
    Test = N.TestsAfterBody ? run(*N.Children[0]) : Test;
    leaveScope(Before.At.Declared.size());
    if (Pending.size() > Before.Pending || !Now.Live)
      refuse("control-flow", where(N), "this sweep can end early");
    const size_t Known = Changed.size();
    for (const auto &[Cell, Value] : Now.Cells)
      if (isAlive(Cell) && Value != valueOf(Cell, Before.Now.Cells))
        Changed.insert(Cell);
    if (Changed.size() == Known)
      return Test;
    restore(Before);
  }
}

/// Finds a sweep's range. Its counter is the first integer induction that the
/// test uses, or else counts iterations. Returns each induction's closed form.
ExprMap Evaluator::bound(const Node &N, Expr Test,
                         const std::vector<Induction> &Steps,
                         const ExprMap &Before, Sweep &Into) {
  const int Depth = At.Loops.size() - 1;
  const auto Fail = [&] {
    refuse("loop-form", where(N),
           "the number of times that this loop runs is not known as it starts");
  };
  const auto Main = std::ranges::find_if(Steps, [&](const Induction &Each) {
    return contains(Test, Table.previous(Each.Cell, Depth));
  });
  if (Main == Steps.end())
    Fail();
  Expander Expand(Table);
  // In `while (n--) *to++ = *from++`, the grid is walked upwards.
  const bool Counts =
      Table.isPointer(Main->Cell) ||
      (Main->Step.constant() == -1 &&
       std::ranges::any_of(Steps, [&](const Induction &Each) {
         return Table.isPointer(Each.Cell) && Each.Step.constant() > 0;
       }));
  const Polynomial X = Polynomial::of(Into.Counter);
  const Polynomial First =
      Counts ? 0 : Expand.exact(valueOf(Main->Cell, Before));
  const Polynomial Step = Counts ? 1 : Main->Step;
  const int Sign = typical(Table, Step) < 0 ? -1 : 1;
  Expand.Facts.push_back(Sign * Step - 1);
  const auto MayWrap = [&](Expr Cell) {
    return !Expander(Table).neverWraps(Now.Cells[Cell]);
  };
  ExprMap Closed;
  for (const auto &[Cell, Change] : Steps) {
    const Type T = Cell->ValueType;
    Expr &Value = Closed[Table.previous(Cell, Depth)];
    if (Cell == Main->Cell && !Counts)
      Value = exactly(Into.Counter, T);
    else if (const auto Rate = exactQuotient(Change, Step))
      Value = (MayWrap(Cell) ? ir::convert : exactly)(
          (Expand.modular(valueOf(Cell, Before)) + (X - First) * *Rate).expr(),
          T);
    else
      Closed.erase(Table.previous(Cell, Depth));
  }
  // `Room` is how far past its first value the counter may go, plus one.
  std::optional<Polynomial> Room;
  for (Expr Part : conjunctsOf(Rewriter(Closed)(Test))) {
    const auto Found = Expand.relation(Part);
    const auto Slope =
        Found ? (Found->Value.coefficient(Into.Counter) * Sign).constant() : 0;
    if (!Slope || *Slope == 0 || Found->Kind == Op::Equal)
      Fail();
    Polynomial Slack = Found->Value.with(Into.Counter, First);
    if (Found->Kind == Op::NotEqual) {
      Slack = Slack * (*Slope < 0 ? 1 : -1);
      const Polynomial Stride = std::abs(*Slope) * Sign * Step;
      Expand.Facts.push_back(Slack);
      Expand.Facts.push_back(divided(Slack, Stride) * Stride - Slack);
      Slack = Slack - 1;
    } else if (*Slope > 0) {
      Fail();
    }
    const int64_t Unit = std::abs(*Slope),
                  Odd = (Slack.constantTerm() % Unit + Unit) % Unit;
    const Polynomial Reach = exactQuotient(Slack - Odd + Unit, Unit)
                                 .value_or(divided(Slack + Unit, Unit));
    Room = Room ? lesser(First + *Room, First + Reach) - First : Reach;
  }
  if (N.TestsAfterBody)
    Room = *Room + Sign * Step;
  for (Expr Part : ir::nodesOf({Room->expr()}))
    if (const Symbol *S = Table.symbol(Part);
        Part == Into.Counter ||
        (S && S->Kind == Symbol::Form::Previous && S->Offset == Depth))
      Fail();
  Into.Descending = Sign < 0;
  Into.Stride = (Sign * Step).expr();
  Into.Lo = (Sign < 0 ? First + 1 - *Room : First).expr();
  Into.Hi = (Sign < 0 ? First + 1 : First + *Room).expr();
  const Polynomial Farthest = First + Sign * (*Room - 1) + Step;
  if (MayWrap(Main->Cell))
    Expand.requireRange(Farthest, Main->Cell->ValueType);
  for (const Polynomial &Fact : Expand.Facts)
    for (const Polynomial &End :
         {First, N.TestsAfterBody ? Farthest - Step : Farthest})
      Into.Facts.push_back(Fact.with(Into.Counter, End).expr());
  return Closed;
}

/// What a temporary holds after the sweep: its value at the last point.
Expr Evaluator::lastValue(const Node &N, Expr Cell, Expr Value, Expr Last,
                          int Loop) {
  Expr Counter = Result.Sweeps[Loop].Counter;
  Expr AtLast = ir::binary(Op::Equal, Counter, Last);
  const unsigned Bits = Table.depends(Value);
  if (const auto Id = foldOf(Value); Id && Result.Folds[*Id].IsSample) {
    for (Effect &Each : Result.Effects)
      if (Each.Fold == Id && std::ranges::count(Each.Loops, Loop))
        Each.When.push_back(AtLast);
    return Value;
  }
  if (Bits & OnFold || (Bits & OnRead && Table.isPointer(Cell)))
    return Table.unknown(Table.symbol(Cell)->ValueType,
                         refusal("carried-scalar", where(N),
                                 "the last value of '" + nameOf(Table, Cell) +
                                     "' in this sweep is used after it"),
                         &N, Cell);
  if (!(Bits & OnRead))
    return substitute(Value, Counter, Last);
  Effect &Sample = record(Effect::Form::ReductionUpdate, N);
  Sample.When.push_back(AtLast);
  Sample.Value = Value;
  Sample.Fold = Result.Folds.size();
  Result.Folds.push_back({.Name = nameOf(Table, Cell), .IsSample = true});
  return folded(Sample.Fold, neutralOfSum(Value->ValueType));
}

void Evaluator::sweep(const Node &N) {
  const ExprMap Before = Now.Cells;
  const size_t FirstEffect = Result.Effects.size(),
               FirstCall = MathCalls.size();
  const int Depth = At.Loops.size();
  ExprSet Changed;
  Expr Test = runSymbolically(N, Changed);
  const int Loop = At.Loops.back();

  std::vector<Induction> Steps;
  std::vector<Expr> Facts;
  ExprMap Meaning;
  for (Expr Cell : Changed)
    if (Now.Cells[Cell] == Table.previous(Cell, Depth))
      Meaning[Now.Cells[Cell]] = valueOf(Cell, Before);
  Rewriter Unchanged(Meaning);
  const auto IsSteady = [&](const Polynomial &P) {
    return !(depends(Table, P) & (OnRead | OnFold | OnUnknown)) &&
           std::ranges::none_of(Changed, [&](Expr Cell) {
             return contains(P.expr(), Table.previous(Cell, Depth));
           });
  };
  for (Expr Cell : Changed) {
    Expr Old = Table.previous(Cell, Depth);
    // Each thread's own counter moves only in that thread's iterations.
    if (isReal(Cell->ValueType) || Meaning.contains(Old) ||
        (&N == At.Divided && isThreadsOwn(Cell)))
      continue;
    Expander Expand(Table);
    const Polynomial Step =
        Expand.modular(Unchanged(Now.Cells[Cell])) - Polynomial::of(Old);
    if (!IsSteady(Step) || !std::ranges::all_of(Expand.Facts, IsSteady))
      continue;
    Steps.push_back({Cell, Step});
    for (const Polynomial &Fact : Expand.Facts)
      Facts.push_back(Fact.expr());
  }
  Sweep Range = Result.Sweeps[Loop];
  Range.Facts = Facts;
  const ExprMap Closed = bound(N, Unchanged(Test), Steps, Before, Range);
  Result.Sweeps[Loop] = Range;
  Meaning.insert(Closed.begin(), Closed.end());

  ExprMap After;
  for (Expr Cell : Changed) {
    Expr Old = Table.previous(Cell, Depth);
    if (Meaning.contains(Old))
      continue;
    Meaning[Old] = Table.unknown(
        Table.symbol(Cell)->ValueType,
        refusal(
            "carried-scalar", where(N),
            "'" + nameOf(Table, Cell) +
                "' carries a value from one point of this sweep to the next"),
        &N, Cell);
    if (contains(Now.Cells[Cell], Old)) {
      Expr Folded = fold(N, Cell, valueOf(Cell, Before));
      After[Cell] = Folded ? Folded : Meaning[Old];
    }
  }

  Expander Expand(Table);
  const Polynomial Lo = Expand.exact(Range.Lo), Hi = Expand.exact(Range.Hi);
  const Polynomial Stride = Expand.exact(Range.Stride);
  const Polynomial Span = divided(Hi - Lo - 1, Stride) * Stride;
  const Polynomial Last = Range.Descending ? Hi - 1 - Span : Lo + Span;
  Expr Exit = (Range.Descending ? Last - Stride : Last + Stride).expr();
  Expr Runs = (Hi - Lo - 1).expr();
  Rewriter Explain(Meaning);
  for (Expr Cell : Changed) {
    Expr Old = Table.previous(Cell, Depth);
    if (After.contains(Cell))
      continue;
    if (Now.Cells[Cell] == Old) {
      After[Cell] = Meaning[Old];
    } else if (!Closed.contains(Old)) {
      After[Cell] =
          lastValue(N, Cell, Explain(Now.Cells[Cell]), Last.expr(), Loop);
      if (!foldOf(After[Cell]))
        After[Cell] = assuming(Runs, After[Cell]);
    } else {
      // An outer sweep may run out, as a range that shrinks with time does.
      Expr Final = substitute(Closed.at(Old), Range.Counter, Exit);
      After[Cell] =
          Depth == 0 && contains(Test, Old) && !N.TestsAfterBody
              ? ir::select(ir::binary(Op::GreaterEqual, Runs, ir::integer(0)),
                           Final, valueOf(Cell, Before))
              : assuming(Runs, Final);
    }
  }

  for (size_t Place = FirstEffect; Place < Result.Effects.size(); ++Place) {
    Effect &Each = Result.Effects[Place];
    for (Expr *Part : {&Each.Address, &Each.Value, &Each.Update})
      *Part = Explain(*Part);
    std::ranges::transform(Each.When, Each.When.begin(), std::ref(Explain));
  }
  for (auto Made = MathCalls.begin() + FirstCall; Made != MathCalls.end();
       ++Made) {
    std::ranges::transform(Made->When, Made->When.begin(), std::ref(Explain));
    keepCall({Made->When, Explain(Made->Call)}, FirstEffect);
  }
  MathCalls.resize(FirstCall);
  for (size_t Place = Loop + 1; Place < Result.Sweeps.size(); ++Place) {
    Sweep &Inner = Result.Sweeps[Place];
    for (Expr *Part : {&Inner.Lo, &Inner.Hi, &Inner.Stride})
      *Part = Explain(*Part);
    std::ranges::transform(Inner.Facts, Inner.Facts.begin(), std::ref(Explain));
  }
  At.Loops.pop_back();
  for (const auto &[Cell, Value] : After) {
    // Such a loop is left to run as written, as a checksum of a grid would be,
    // and nothing would tell what its result depends on.
    if (Depth == 0 && Result.Effects.size() == FirstEffect)
      Table.requireKnown(Value);
    Now.Cells[Cell] = Value;
  }
  // The test that fails has its side effects too.
  if (!N.TestsAfterBody) {
    const size_t Reads = UnitReads.size();
    run(*N.Children[0]);
    UnitReads.resize(Reads);
  }
}

} // namespace stencilc::frontend
