// A loop inside a step is unrolled if it is short and constant. Any other is a
// sweep: its body is evaluated once, for a symbolic counter.
#include "frontend/eval/Evaluator.h"

#include "frontend/eval/Names.h"
#include "frontend/eval/Privatisation.h"
#include "ir/Text.h"

#include <algorithm>

namespace stencilc::frontend {

/// The most effects that unrolling a loop may produce. Nested short loops
/// multiply them, and dependence analysis is quadratic in their number. A loop
/// of many trips gets less, since it is more likely to run over a grid.
static size_t mostEffects(int Trips) {
  return Trips > UnrollLimits().Outer ? 64 : 256;
}

/// Elements at constant subscripts are followed as scalars, and every branch
/// copies them all. A loop that sets more of them is taken to be over a grid.
constexpr size_t MaxUnrolledScalars = 512;

/// The most trips of a loop with effects that is unrolled inside these sweeps.
static int mostTrips(const Node &Loop, const Assumptions &Assumed,
                     const std::vector<int> &Open) {
  if (Assumed.Components.contains(&Loop))
    return MaxComponents;
  return Open.empty() ? Assumed.Unroll.Outer : Assumed.Unroll.Inner;
}

void Evaluator::loop(const Node &N) {
  ++Nesting.Breakables;
  const auto Trips =
      countTrips(N, std::max(mostTrips(N, Assumed, Nesting.Loops),
                             Assumed.Unroll.Storeless));
  const Checkpoint Before = save();
  if (!Trips || !unroll(N, *Trips)) {
    restore(Before);
    Nesting.Loops.empty() ? sweep(N) : innerLoop(N);
  }
  --Nesting.Breakables;
}

/// Evaluates the loop's test. One such as `i - 1 <= i + 1` becomes a constant,
/// and the checks that this needs are recorded as assertions.
Expr Evaluator::loopTest(const Node &N) {
  Expr Test = bareTest(run(*N.Children[0]));
  Expander Expand(Symbols);
  const auto Comparison = Expand.relation(Test);
  const auto Value = Comparison ? Comparison->Value.constant() : std::nullopt;
  if (!Value || ir::constantOf(Test))
    return Test;
  for (const Polynomial &Check : Expand.Checks) {
    Effect &Failure = record(Effect::Form::Failure, N);
    Failure.When.push_back(ir::binary(Op::Less, Check.expr(), ir::integer(0)));
  }
  return ir::binary(Comparison->Kind, ir::integer(*Value), ir::integer(0));
}

/// The trip count, if it is a constant of at most `Limit`. It runs only the
/// test and the increment, and then undoes them.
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
  const size_t Mark = Pending.size(), Declared = Nesting.Declared.size();
  const PathCondition Entry = Current.When;
  run(*N.Children[1]);
  arrive(Form::Continue, Mark, Entry);
  run(*N.Children[2]);
  leaveScope(Declared);
}

/// Fails if the body changes the number of trips, or is too long for a loop
/// with effects.
bool Evaluator::unroll(const Node &N, int Trips) {
  const size_t Mark = Pending.size();
  const PathCondition Entry = Current.When;
  const size_t Before = Result.Effects.size(), Scalars = Current.Scalars.size();
  for (int Count = 0; Current.Live; ++Count) {
    const auto Continues =
        N.TestsAfterBody && Count == 0 ? 1 : ir::constantOf(loopTest(N));
    if (Continues == 0)
      break;
    if (!Continues || Count == Trips)
      return false;
    const ExprMap Earlier = &N == Nesting.Divided ? Current.Scalars : ExprMap();
    iterate(N);
    if (&N == Nesting.Divided)
      forgetThreadsValues(N, Earlier);
    const size_t Effects = Result.Effects.size() - Before;
    if (Effects > 0 && Trips > mostTrips(N, Assumed, Nesting.Loops))
      return false;
    if (Effects > mostEffects(Trips) && !Assumed.Components.contains(&N))
      refuse(Obstacle::LongStep, where(N),
             ir::cat("this loop has more than ", mostEffects(Trips),
                     " stores once unrolled"));
    if (Current.Scalars.size() > Scalars + MaxUnrolledScalars)
      refuse(Obstacle::LongStep, where(N),
             ir::cat("this loop sets more than ", MaxUnrolledScalars,
                     " elements once unrolled"));
  }
  arrive(Form::Break, Mark, Entry);
  return true;
}

int Evaluator::openSweep(const Node &N) {
  if (Nesting.Loops.size() == MaxLoopDepth)
    refuse(Obstacle::ManyDimensions, where(N),
           ir::cat("loops are nested more than ", MaxLoopDepth, " deep"));
  Sweep &New = Result.Sweeps.emplace_back();
  New.Counter = Symbols.counter(Nesting.Loops.size());
  New.Lo = New.Hi = New.Stride = ir::integer(1);
  New.Where = where(N);
  New.Source = &N;
  return Nesting.Loops.emplace_back(Result.Sweeps.size() - 1);
}

/// Evaluates one iteration, in which each scalar that the loop changes starts
/// as a Previous symbol. That is repeated until `Changed` holds all such
/// scalars. Returns the loop's test, and leaves the sweep open.
Expr Evaluator::runSymbolically(const Node &N, ExprSet &Changed) {
  std::set<const Variable *> Inner;
  forEachNode(N, [&](const Node &Part) {
    if (Part.Kind == Form::Declare)
      Inner.insert(Part.Var);
    if (Part.Kind == Form::Assign && Part.Children[0]->Kind == Form::Address &&
        !Inner.contains(Part.Children[0]->Var))
      if (Expr Scalar =
              scalarAt(Symbols.address(*Part.Children[0]->Var), Part.Type))
        Changed.insert(Scalar);
  });
  const Checkpoint Before = save();
  const int Depth = Nesting.Loops.size();
  for (;;) {
    openSweep(N);
    for (Expr Scalar : Changed)
      Current.Scalars[Scalar] = Symbols.previous(Scalar, Depth);
    Expr Test = N.TestsAfterBody ? nullptr : run(*N.Children[0]);
    iterate(N);
    Test = N.TestsAfterBody ? run(*N.Children[0]) : Test;
    leaveScope(Before.Nesting.Declared.size());
    if (Waived)
      checkIsOverSpace(N, Before);
    if (Pending.size() > Before.Pending || !Current.Live)
      refuse(Obstacle::EarlyExit,
             Pending.size() > Before.Pending ? Pending[Before.Pending].JumpsAt
                                             : where(N),
             "this can end a sweep early");
    const size_t Known = Changed.size();
    for (const auto &[Scalar, Value] : Current.Scalars)
      if (isAlive(Scalar) && Value != valueOf(Scalar, Before.Current.Scalars))
        Changed.insert(Scalar);
    if (Changed.size() == Known)
      return Test;
    restore(Before);
  }
}

/// Finds a sweep's range. Its counter is the first integer induction variable
/// that the test uses, or else the number of the iteration. Returns the closed
/// form of each induction variable.
ExprMap Evaluator::bound(const Node &N, Expr Test,
                         const std::vector<Induction> &Steps,
                         const ExprMap &Before, Sweep &Into) {
  const int Depth = Nesting.Loops.size() - 1;
  const auto Fail = [&] {
    // A value that is not modelled, such as a thread's number, may be to blame.
    for (Expr Part : Depth == 0 ? ir::nodesOf({Test}) : std::vector<Expr>()) {
      const Symbol *Old = Symbols.symbol(Part, Symbol::Form::Previous);
      Symbols.requireKnown(Old ? valueOf(Old->Root, Current.Scalars) : Part);
    }
    refuse(Obstacle::TripCount, where(N),
           "the number of times that this loop runs is not known as it starts");
  };
  const auto Main = std::ranges::find_if(Steps, [&](const Induction &Each) {
    return contains(Test, Symbols.previous(Each.Scalar, Depth));
  });
  if (Main == Steps.end())
    Fail();
  Expander Expand(Symbols);
  // In `while (n--) *to++ = *from++` the count falls but the addresses rise, so
  // the number of the iteration is the better counter.
  const bool Counts =
      Symbols.isPointer(Main->Scalar) ||
      (Main->Step.constant() == -1 &&
       std::ranges::any_of(Steps, [&](const Induction &Each) {
         return Symbols.isPointer(Each.Scalar) && Each.Step.constant() > 0;
       }));
  const Polynomial X = Polynomial::of(Into.Counter);
  const Polynomial First =
      Counts ? 0 : Expand.exact(valueOf(Main->Scalar, Before));
  const Polynomial Step = Counts ? 1 : Main->Step;
  const int Sign = typical(Symbols, Step) < 0 ? -1 : 1;
  Expand.Checks.push_back(Sign * Step - 1);
  const auto MayWrap = [&](Expr Scalar) {
    return !Expander(Symbols).neverWraps(Current.Scalars[Scalar]);
  };
  ExprMap Closed;
  for (const auto &[Scalar, Change] : Steps) {
    const Type T = Scalar->ValueType;
    Expr &Value = Closed[Symbols.previous(Scalar, Depth)];
    if (Scalar == Main->Scalar && !Counts)
      Value = exactly(Into.Counter, T);
    else if (const auto Rate = exactQuotient(Change, Step))
      Value = (MayWrap(Scalar) ? ir::convert : exactly)(
          (Expand.modular(valueOf(Scalar, Before)) + (X - First) * *Rate)
              .expr(),
          T);
    else
      Closed.erase(Symbols.previous(Scalar, Depth));
  }
  // `Room` is how far past its first value the counter may go, plus one.
  std::optional<Polynomial> Room;
  for (Expr Part : conjunctsOf(Rewriter(Closed)(Test))) {
    const auto Comparison = Expand.relation(Part);
    const auto Slope =
        Comparison
            ? (Comparison->Value.coefficient(Into.Counter) * Sign).constant()
            : 0;
    if (!Slope || *Slope == 0 || Comparison->Kind == Op::Equal)
      Fail();
    Polynomial Slack = Comparison->Value.with(Into.Counter, First);
    if (Comparison->Kind == Op::NotEqual) {
      Slack = Slack * (*Slope < 0 ? 1 : -1);
      const Polynomial Stride = std::abs(*Slope) * Sign * Step;
      Expand.Checks.push_back(Slack);
      Expand.Checks.push_back(divided(Slack, Stride) * Stride - Slack);
      Slack = Slack - 1;
    } else if (*Slope > 0) {
      Fail();
    }
    const int64_t Divisor = std::abs(*Slope),
                  Odd = (Slack.constantTerm() % Divisor + Divisor) % Divisor;
    const Polynomial Allowed = exactQuotient(Slack - Odd + Divisor, Divisor)
                                   .value_or(divided(Slack + Divisor, Divisor));
    Room = Room ? lesser(First + *Room, First + Allowed) - First : Allowed;
  }
  if (N.TestsAfterBody)
    Room = *Room + Sign * Step;
  for (Expr Part : ir::nodesOf({Room->expr()}))
    if (const Symbol *S = Symbols.symbol(Part);
        Part == Into.Counter ||
        (S && S->Kind == Symbol::Form::Previous && S->Offset == Depth))
      Fail();
  Into.Descending = Sign < 0;
  Into.Stride = (Sign * Step).expr();
  Into.Lo = (Sign < 0 ? First + 1 - *Room : First).expr();
  Into.Hi = (Sign < 0 ? First + 1 : First + *Room).expr();
  const Polynomial Farthest = First + Sign * (*Room - 1) + Step;
  if (MayWrap(Main->Scalar))
    Expand.requireRange(Farthest, Main->Scalar->ValueType);
  for (const Polynomial &Check : Expand.Checks)
    for (const Polynomial &End :
         {First, N.TestsAfterBody ? Farthest - Step : Farthest})
      Into.Checks.push_back(Check.with(Into.Counter, End).expr());
  return Closed;
}

/// The refusal of a scalar whose value from the previous iteration of the open
/// sweep is needed.
ir::RejectReason Evaluator::whyCarried(const Node &N, Expr Scalar) {
  Expr Old = Symbols.previous(Scalar, Nesting.Loops.size() - 1);
  const std::string Name = "'" + nameOf(Symbols, Scalar) + "'";
  size_t Uses = 0, AsArm = 0;
  for (Expr Part : ir::nodesOf({Current.Scalars[Scalar]})) {
    const size_t Count = std::ranges::count(Part->Operands, Old);
    Uses += Count;
    AsArm += Part->Kind == Op::Select && Part->Operands[0] != Old ? Count : 0;
  }
  if (Uses > 0 && Uses == AsArm)
    UnsetScalars.emplace(
        Scalar,
        refusal(Obstacle::UnsetScalar, where(N),
                Name + " is not set at every point of this sweep, so it may "
                       "keep the value of an earlier point"));
  // The outer loops carry such a scalar only because the inner one does.
  if (UnsetScalars.contains(Scalar))
    return UnsetScalars.at(Scalar);
  return refusal(
      Obstacle::CarriedScalar, where(N),
      Name + " carries a value from one point of this sweep to the next");
}

/// What a temporary holds after the sweep: its value at the last point. If that
/// reads an array, it becomes a reduction with that one point.
Expr Evaluator::lastValue(const Node &N, Expr Scalar, Expr Value, Expr Last,
                          int Loop) {
  Expr Counter = Result.Sweeps[Loop].Counter;
  Expr AtLast = ir::binary(Op::Equal, Counter, Last);
  const unsigned Bits = Symbols.depends(Value);
  if (const auto Id = reductionIdOf(Value);
      Id && Result.Reductions[*Id].IsSample) {
    for (Effect &Each : Result.Effects)
      if (Each.ReductionId == Id && std::ranges::count(Each.Loops, Loop))
        Each.When.push_back(AtLast);
    return Value;
  }
  if (Bits & OnReduction || (Bits & OnRead && Symbols.isPointer(Scalar)))
    return unknown(Symbols.symbol(Scalar)->ValueType,
                   refusal(Obstacle::CarriedScalar, where(N),
                           "the last value of '" + nameOf(Symbols, Scalar) +
                               "' in this sweep is used after it"),
                   N, Scalar);
  if (!(Bits & OnRead))
    return substitute(Value, Counter, Last);
  Effect &Sample = record(Effect::Form::ReductionUpdate, N);
  Sample.When.push_back(AtLast);
  Sample.Value = Value;
  Sample.ReductionId = Result.Reductions.size();
  Result.Reductions.push_back(
      {.Name = nameOf(Symbols, Scalar), .IsSample = true});
  return reductionResult(Sample.ReductionId, neutralOfSum(Value->ValueType));
}

/// Evaluates a loop as a sweep. Each scalar that it changes is classified as an
/// induction variable, a reduction or a temporary, and its Previous symbol is
/// then replaced in all that the iteration recorded.
/// `CarriedIn` has the work array of each scalar that is none of these.
void Evaluator::sweep(const Node &N, const ExprMap &CarriedIn) {
  std::optional<Checkpoint> Start;
  if (CarriedIn.empty() && &N != Nesting.Divided && !Nesting.Loops.empty() &&
      Assumed.Arrays.contains(carriedBy(N, Symbols)))
    Start = save();
  const ExprMap Before = Current.Scalars;
  const size_t FirstEffect = Result.Effects.size(),
               FirstCall = MathCalls.size();
  const int Depth = Nesting.Loops.size();
  ExprSet Changed;
  Expr Test = runSymbolically(N, Changed);
  const int Loop = Nesting.Loops.back();

  std::vector<Induction> Steps;
  std::vector<Expr> Checks;
  ExprMap Meaning;
  for (Expr Scalar : Changed)
    if (Current.Scalars[Scalar] == Symbols.previous(Scalar, Depth))
      Meaning[Current.Scalars[Scalar]] = valueOf(Scalar, Before);
  Rewriter Unchanged(Meaning);
  const auto IsSteady = [&](const Polynomial &P) {
    return !(depends(Symbols, P) & (OnRead | OnReduction | OnUnknown)) &&
           std::ranges::none_of(Changed, [&](Expr Scalar) {
             return contains(P.expr(), Symbols.previous(Scalar, Depth));
           });
  };
  for (Expr Scalar : Changed) {
    Expr Old = Symbols.previous(Scalar, Depth);
    // A private counter advances only in its own thread's iterations, so it is
    // no induction variable of the loop.
    if (isReal(Scalar->ValueType) || Meaning.contains(Old) ||
        (&N == Nesting.Divided && isThreadsOwn(Scalar)))
      continue;
    Expander Expand(Symbols);
    const Polynomial Step = Expand.modular(Unchanged(Current.Scalars[Scalar])) -
                            Polynomial::of(Old);
    if (!IsSteady(Step) || !std::ranges::all_of(Expand.Checks, IsSteady))
      continue;
    Steps.push_back({Scalar, Step});
    for (const Polynomial &Check : Expand.Checks)
      Checks.push_back(Check.expr());
  }
  Sweep Range = Result.Sweeps[Loop];
  Range.Checks = Checks;
  const ExprMap Closed = bound(N, Unchanged(Test), Steps, Before, Range);
  if (Waived)
    waiveRange(N, Range);
  Result.Sweeps[Loop] = Range;
  Meaning.insert(Closed.begin(), Closed.end());

  if (Start && ir::constantOf(Range.Stride) == 1)
    if (const ExprSet Carried =
            carriedScalars(Changed, Meaning, Before, FirstEffect);
        !Carried.empty()) {
      std::map<Expr, ir::RejectReason, ir::ById> Reasons;
      for (Expr Scalar : Carried)
        Reasons[Scalar] = whyCarried(N, Scalar);
      restore(*Start);
      return sweep(N, startCarrying(Reasons, Range, N));
    }
  ExprMap After;
  carry(CarriedIn, FirstEffect, N, Meaning, After);
  for (Expr Scalar : Changed) {
    Expr Old = Symbols.previous(Scalar, Depth);
    if (Meaning.contains(Old))
      continue;
    if (Waived)
      meetCarried(N, Scalar, valueOf(Scalar, Before), FirstEffect);
    Meaning[Old] = unknown(Symbols.symbol(Scalar)->ValueType,
                           whyCarried(N, Scalar), N, Scalar);
    if (contains(Current.Scalars[Scalar], Old)) {
      Expr Reduced = matchReduction(N, Scalar, valueOf(Scalar, Before));
      After[Scalar] = Reduced ? Reduced : Meaning[Old];
    }
  }

  Expander Expand(Symbols);
  const Polynomial Lo = Expand.exact(Range.Lo), Hi = Expand.exact(Range.Hi);
  const Polynomial Stride = Expand.exact(Range.Stride);
  const Polynomial Span = divided(Hi - Lo - 1, Stride) * Stride;
  const Polynomial Last = Range.Descending ? Hi - 1 - Span : Lo + Span;
  Expr Exit = (Range.Descending ? Last - Stride : Last + Stride).expr();
  Expr Runs = (Hi - Lo - 1).expr();
  Rewriter Explain(Meaning);
  for (Expr Scalar : Changed) {
    Expr Old = Symbols.previous(Scalar, Depth);
    if (After.contains(Scalar))
      continue;
    if (Current.Scalars[Scalar] == Old) {
      After[Scalar] = Meaning[Old];
    } else if (!Closed.contains(Old)) {
      After[Scalar] = lastValue(N, Scalar, Explain(Current.Scalars[Scalar]),
                                Last.expr(), Loop);
      if (!reductionIdOf(After[Scalar]))
        After[Scalar] = assuming(Runs, After[Scalar]);
    } else {
      // An outermost sweep may be empty in some steps, as when its range
      // shrinks with time, so its counter's final value covers that case too.
      Expr Final = substitute(Closed.at(Old), Range.Counter, Exit);
      After[Scalar] =
          Depth == 0 && contains(Test, Old) && !N.TestsAfterBody
              ? ir::select(ir::binary(Op::GreaterEqual, Runs, ir::integer(0)),
                           Final, valueOf(Scalar, Before))
              : assuming(Runs, Final);
    }
  }

  for (size_t Index = FirstEffect; Index < Result.Effects.size(); ++Index) {
    Effect &Each = Result.Effects[Index];
    for (Expr *Part : {&Each.Address, &Each.Value, &Each.Update})
      *Part = Explain(*Part);
    std::ranges::transform(Each.When, Each.When.begin(), std::ref(Explain));
  }
  for (auto Call = MathCalls.begin() + FirstCall; Call != MathCalls.end();
       ++Call) {
    std::ranges::transform(Call->When, Call->When.begin(), std::ref(Explain));
    keepErrno({Call->When, Explain(Call->Call)}, FirstEffect);
  }
  MathCalls.resize(FirstCall);
  for (IoCall &Call : Result.IoCalls)
    for (std::vector<Expr> *Parts : {&Call.When, &Call.Arguments})
      if (Call.Loop == Loop)
        std::ranges::transform(*Parts, Parts->begin(), std::ref(Explain));
  for (size_t Index = Loop + 1; Index < Result.Sweeps.size(); ++Index) {
    Sweep &Inner = Result.Sweeps[Index];
    for (Expr *Part : {&Inner.Lo, &Inner.Hi, &Inner.Stride})
      *Part = Explain(*Part);
    std::ranges::transform(Inner.Checks, Inner.Checks.begin(),
                           std::ref(Explain));
  }
  Nesting.Loops.pop_back();
  if (Depth == 0) {
    UnsetScalars.clear();
    privatiseArrays(Result, FirstEffect, WorkArrays, Symbols);
  }
  for (const auto &[Scalar, Value] : After) {
    // A loop with no effects, such as a checksum of a grid, would run as
    // written. If its result is unknown, so are the arrays that it reads, and
    // it must be refused.
    if (Depth == 0 && Result.Effects.size() == FirstEffect)
      Symbols.requireKnown(Value);
    Current.Scalars[Scalar] = Value;
  }
  // The final test, which fails, may have side effects too.
  if (!N.TestsAfterBody) {
    const size_t Reads = StatementReads.size();
    run(*N.Children[0]);
    StatementReads.resize(Reads);
  }
}

} // namespace stencilc::frontend
