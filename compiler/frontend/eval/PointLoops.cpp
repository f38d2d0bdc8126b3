// A loop within a sweep that only computes scalars, such as a Newton iteration
// or the sub-steps of a reaction, is no axis of the grid. It becomes part of
// the point's arithmetic: see ir/Iteration.h.
#include "frontend/eval/Evaluator.h"

#include "ir/Errno.h"
#include "ir/Iteration.h"

#include <algorithm>
#include <utility>

namespace stencilc::frontend {

/// How a round of the loop ends, which is its state 0.
enum RoundEnd { RoundBreaks, RoundRepeats, RoundReturns };

static Expr roundEnd(RoundEnd How) { return ir::integer(How, Type::I32); }

/// Whether the sweep that has just been evaluated has to stay one: it stores,
/// accumulates across the points of an outer sweep, or needs no kernel.
bool Evaluator::staysSweep(const Checkpoint &Before, size_t Loop) {
  for (size_t Index = Before.Effects; Index < Result.Effects.size(); ++Index)
    if (Result.Effects[Index].Kind != Effect::Form::ReductionUpdate)
      return true;
  unsigned Results = 0;
  for (const auto &[Scalar, Value] : Current.Scalars) {
    Expr Initial = valueOf(Scalar, Before.Current.Scalars);
    if (Value == Initial)
      continue;
    const auto Id = reductionIdOf(Value);
    if (Id && !Result.Reductions[*Id].IsSample &&
        contains(Initial, Symbols.previous(Scalar, Nesting.Loops.size() - 1)))
      return true;
    Results |= Symbols.depends(Value) & (OnReduction | OnUnknown);
  }
  // A short sum is better unrolled, which a later attempt does.
  Expander Expand(Symbols);
  const auto Trips = (Expand.modular(Result.Sweeps[Loop].Hi) -
                      Expand.modular(Result.Sweeps[Loop].Lo))
                         .constant();
  return !Results ||
         (Results == OnReduction && Trips && *Trips <= MaxComponents);
}

/// Evaluates a loop that is not unrolled, inside a sweep.
void Evaluator::innerLoop(const Node &N) {
  const Checkpoint Before = save();
  const size_t Loop = Result.Sweeps.size();
  const auto Attempt = [&](const std::function<bool()> &Way) {
    const std::variant<bool, Rejection> Outcome = catchRejection(Way);
    if (const auto *Rejected = std::get_if<Rejection>(&Outcome);
        Rejected && Rejected->endsAttempt())
      refuse(Rejected->Why, Rejected->Kind);
    return Outcome;
  };
  const auto Succeeded = [](const std::variant<bool, Rejection> &Outcome) {
    return Outcome.index() == 0 && std::get<bool>(Outcome);
  };
  const auto AsSweep = Attempt([&] {
    sweep(N);
    return staysSweep(Before, Loop);
  });
  if (Succeeded(AsSweep))
    return;
  const auto *NoSweep = std::get_if<Rejection>(&AsSweep);
  if (NoSweep && NoSweep->Why.Id != "loop-form" &&
      NoSweep->Why.Id != "control-flow")
    refuse(NoSweep->Why, NoSweep->Kind);
  restore(Before);
  const auto AtPoint = Attempt([&] { return pointLoop(N); });
  if (Succeeded(AtPoint))
    return;
  if (NoSweep)
    refuse(NoSweep->Why, NoSweep->Kind);
  restore(Before);
  sweep(N);
}

/// Evaluates the body, the increment and the test. Afterwards `Current.Value`
/// is a `RoundEnd`, and the scalar `Returned` holds the value of any `return`.
/// Returns whether there is one.
bool Evaluator::runRound(const Node &N, Expr Returned) {
  const size_t Mark = Pending.size(), Declared = Nesting.Declared.size();
  const PathCondition Entry = Current.When;
  iterate(N);
  Expr Test = bareTest(run(*N.Children[0]));
  Expr ReturnedValue = nullptr;
  const bool MayReturn = std::ranges::count(
      Pending.begin() + Mark, Pending.end(), Form::Return, &ControlPath::Jump);
  for (auto Path = Pending.begin() + Mark; Path != Pending.end(); ++Path) {
    const bool Returns = Path->Jump == Form::Return;
    if (Returns && Path->Value)
      Path->Scalars[Returned] = ReturnedValue = Path->Value;
    Path->Value = roundEnd(Returns ? RoundReturns : RoundBreaks);
    Path->Jump = Form::Break;
  }
  if (ReturnedValue) {
    for (auto Path = Pending.begin() + Mark; Path != Pending.end(); ++Path)
      Path->Scalars.insert({Returned, zero(ReturnedValue->ValueType)});
    Current.Scalars[Returned] = zero(ReturnedValue->ValueType);
  }
  Expr End =
      arrive(Form::Break, Mark, Entry,
             ir::select(Test, roundEnd(RoundRepeats), roundEnd(RoundBreaks)));
  leaveScope(Declared);
  std::erase_if(Current.Scalars,
                [&](const auto &Each) { return !isAlive(Each.first); });
  Current.Value = End;
  return MayReturn;
}

/// Whether a value reads an array at a place that moves both with the loop's
/// states and with an outer sweep. The loop then runs along the grid.
static bool walksGrid(const std::vector<ir::IterationState> &States,
                      SymbolTable &Symbols) {
  const auto FollowsSweep = [&](Expr E) {
    return std::ranges::any_of(partsOutsideReads(E), [&](Expr Part) {
      return Symbols.symbol(Part) &&
             Symbols.depends(Part) & (OnPrevious | OnCounters);
    });
  };
  std::vector<Expr> Values;
  Values.reserve(States.size());
  for (const ir::IterationState &Each : States)
    Values.push_back(Each.Next);
  return std::ranges::any_of(ir::nodesOf(Values), [&](Expr Read) {
    if (Read->Kind != Op::Lookup)
      return false;
    const ExprSet Parts = partsOutsideReads(Read->Operands[0]);
    return std::ranges::any_of(States, [&](const ir::IterationState &Each) {
      return Parts.contains(Each.Local) &&
             (FollowsSweep(Read->Operands[0]) ||
              (!isReal(Each.Local->ValueType) && FollowsSweep(Each.Initial)));
    });
  });
}

/// `Value`, once the calls since `First` have been made for their `errno`. They
/// are then forgotten. `Shared` tests hold throughout.
Expr Evaluator::afterCalls(size_t First, size_t Shared, Expr Value) {
  for (; MathCalls.size() > First; MathCalls.pop_back()) {
    auto [When, Call] = MathCalls.back();
    Expr Nothing = zero(Call->ValueType);
    for (; When.size() > Shared; When.pop_back())
      Call = When.back()->Kind == Op::Not
                 ? ir::select(When.back()->Operands[0], Nothing, Call)
                 : ir::select(When.back(), Call, Nothing);
    Value = ir::after(Call, Value);
  }
  return Value;
}

/// The final value of each state. A variable of a wider scope may start with
/// what an earlier point has left in it. If the loop does not read such a
/// state, only that state's own final value depends on it.
static ExprMap finalValues(std::vector<ir::IterationState> States,
                           SymbolTable &Symbols) {
  ExprSet Read, ReadByOthers;
  for (const ir::IterationState &Each : States)
    for (Expr Part : ir::nodesOf({Each.Next}))
      if (Part->Kind == Op::Local)
        (Part == Each.Local ? Read : ReadByOthers).insert(Part);
  std::vector<ir::IterationState> Shared, Apart;
  for (ir::IterationState &Each : States) {
    const bool IsNeeded = ReadByOthers.contains(Each.Local);
    if (!IsNeeded && !Read.contains(Each.Local))
      Each.Initial = zero(Each.Local->ValueType);
    const bool IsInDoubt =
        Symbols.depends(Each.Initial) & OnUnknown ||
        std::ranges::any_of(ir::nodesOf({Each.Initial}), [&](Expr Part) {
          return Symbols.symbol(Part, Symbol::Form::Previous) &&
                 (Part == Each.Initial || isReal(Part->ValueType));
        });
    (IsInDoubt && !IsNeeded ? Apart : Shared).push_back(Each);
  }
  ExprMap Finals;
  Expr Loop = ir::iterate(Shared);
  for (const ir::IterationState &Each : Shared)
    Finals[Each.Local] = ir::finalValue(Loop, Each.Local);
  for (const ir::IterationState &Each : Apart) {
    Shared.push_back(Each);
    Finals[Each.Local] = ir::finalValue(ir::iterate(Shared), Each.Local);
    Shared.pop_back();
  }
  return Finals;
}

/// Runs the rounds of a loop whose first test has passed. Fails if it is no
/// loop of a point.
bool Evaluator::runRounds(const Node &N) {
  const Checkpoint Before = save();
  Expr Ends = Symbols.local(Type::I32), Returned = Symbols.local(Type::I32);
  ExprMap Changed;
  bool MayReturn = false;
  for (size_t Known = SIZE_MAX;
       std::exchange(Known, Changed.size()) != Changed.size();) {
    restore(Before);
    for (const auto &[Scalar, Local] : Changed)
      Current.Scalars[Scalar] = Local;
    MayReturn = runRound(N, Returned);
    if (!Current.Live || Result.Effects.size() > Before.Effects ||
        Result.SideExits.size() > Before.SideExits)
      return false;
    for (const auto &[Scalar, Value] : Current.Scalars)
      if (Scalar != Returned && !Changed.contains(Scalar) &&
          Value != valueOf(Scalar, Before.Current.Scalars))
        Changed[Scalar] = Symbols.local(Scalar->ValueType);
  }
  const bool MaySetErrno = MathCalls.size() > Before.Calls;
  std::vector<ir::IterationState> States = {
      {Ends, roundEnd(RoundRepeats),
       afterCalls(Before.Calls, Before.Current.When.size(), Current.Value)}};
  for (const auto &[Scalar, Local] : Changed)
    States.push_back({Local, valueOf(Scalar, Before.Current.Scalars),
                      Current.Scalars.at(Scalar)});
  if (const auto Value = Current.Scalars.extract(Returned)) {
    const Type T = Value.mapped()->ValueType;
    Returned = Symbols.local(T);
    States.push_back({Returned, zero(T), Value.mapped()});
  }
  if (walksGrid(States, Symbols))
    return false;
  const ExprMap Finals = finalValues(States, Symbols);
  for (const auto &[Scalar, Local] : Changed)
    Current.Scalars[Scalar] = Finals.at(Local);
  if (MaySetErrno)
    MathCalls.push_back({Current.When, Finals.at(Ends)});
  if (!MayReturn)
    return true;
  Expr Returns = ir::binary(Op::Equal, Finals.at(Ends), roundEnd(RoundReturns));
  ControlPath &Leaving = Pending.emplace_back(Current);
  Leaving.When.push_back(Returns);
  Leaving.Jump = Form::Return;
  Leaving.JumpsAt = where(N);
  Leaving.Value =
      States.back().Local == Returned ? Finals.at(Returned) : nullptr;
  Current.When.push_back(negation(Returns));
  return true;
}

/// Evaluates `while (test) body` as `if (test) do body while (test)`.
bool Evaluator::pointLoop(const Node &N) {
  const size_t Mark = Pending.size();
  const PathCondition Entry = Current.When;
  Expr Test = N.TestsAfterBody ? ir::integer(1) : bareTest(run(*N.Children[0]));
  if (Assumed.Tests.contains(Test))
    Test = ir::integer(Assumed.Tests.at(Test));
  if (const auto Known = ir::constantOf(Test))
    return *Known == 0 || runRounds(N);
  ControlPath Skipped = Current;
  Skipped.When.push_back(negation(Test));
  Current.When.push_back(Test);
  if (!runRounds(N))
    return false;
  Current.Value = Skipped.Value = nullptr;
  join({Current, Skipped}, Mark, Entry);
  return true;
}

} // namespace stencilc::frontend
