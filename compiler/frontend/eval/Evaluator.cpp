// The evaluator's dispatch on the form of a node, its scopes and its
// checkpoints.
#include "frontend/eval/Evaluator.h"

#include "frontend/eval/Budget.h"
#include "frontend/eval/Privatisation.h"
#include "frontend/eval/Spares.h"
#include "ir/Errno.h"
#include "ir/Text.h"

#include <algorithm>
#include <utility>

namespace stencilc::frontend {

constexpr int64_t MaxWork = 2'000'000;

std::variant<Trace, Rejection> evaluateStep(const Node &Code,
                                            const Assumptions &Assumed,
                                            SymbolTable &Symbols) {
  const auto Evaluate = [&](const Assumptions &Under) {
    for (std::set<const Variable *> Indexed;;) {
      Evaluator Pass(Under, Symbols);
      Pass.Indexed = Indexed;
      auto Evaluated = catchRejection([&] { return Pass.step(Code); });
      if (Pass.Indexed == Indexed &&
          !(Under.Waived && Under.Waived->takeRevision()))
        return Evaluated;
      Indexed = Pass.Indexed;
    }
  };
  std::variant<Trace, Rejection> Evaluated = Evaluate(Assumed);
  // A team and spare blocks each cost something, so only a step that fails
  // without them gets them.
  const auto *Rejected = std::get_if<Rejection>(&Evaluated);
  if (Assumed.Waived && !(Rejected && Rejected->endsAttempt())) {
    Assumptions Wider = Assumed;
    Wider.IsShared = Assumed.Waived->NeedsTeam;
    Wider.HasSpares = Code.Kind == Node::Form::Loop &&
                      Assumed.Waived->hasMet("scratch-array");
    return Wider.IsShared || Wider.HasSpares ? Evaluate(Wider) : Evaluated;
  }
  if (!Rejected)
    return Evaluated;
  Assumptions Wider = Assumed;
  Wider.IsShared = Rejected->isFatal() && Rejected->Why.Id == "openmp-team";
  Wider.HasSpares =
      Code.Kind == Node::Form::Loop && Rejected->Why.Id == "scratch-array";
  return Wider.IsShared || Wider.HasSpares ? Evaluate(Wider) : Evaluated;
}

Trace Evaluator::step(const Node &Code) {
  IsTimeLoop = Code.Kind == Form::Loop;
  Result.IsShared = Assumed.IsShared;
  if (Waived)
    Waived->Met.clear();
  if (Assumed.IsShared)
    Nesting.Running = Threads::Every;
  if (Code.Kind == Form::Loop) {
    run(*Code.Children[1]);
    arrive(Form::Continue, 0, {});
    run(*Code.Children[2]);
    Result.Continues = run(*Code.Children[0]);
  } else {
    run(Code);
  }
  if (!Current.Live && !Result.SideExits.empty())
    refuse(Result.SideExits.back().Why);
  if (!Pending.empty())
    refuse(Obstacle::ExitWithinStep, Code.Where,
           "a 'break', 'continue' or 'return' leaves this statement");
  for (const auto &[Scalar, Value] : Current.Scalars)
    if (!isLocal(Scalar) && Value != Scalar)
      Result.Next[Scalar] = Value;
  if (Waived)
    settleReductions();
  settleSpares(Result, Symbols);
  settleWorkArrays(Result, WorkArrays, Symbols);
  Result.Locals = Locals;
  return std::move(Result);
}

const ir::Location &Evaluator::where(const Node &N) const {
  return Nesting.LibraryCall ? *Nesting.LibraryCall : N.Where;
}

void Evaluator::spend(const Node &N) {
  BudgetScope::charge();
  if (++Work > MaxWork)
    refuse(refusal(Obstacle::LongStep, where(N),
                   ir::cat("a step has more than ", MaxWork,
                           " operations once unrolled")),
           Rejection::Form::Fatal);
}

Evaluator::Checkpoint Evaluator::save() const {
  BudgetScope::charge(Current.Scalars.size());
  return {Current,
          Nesting,
          Result.Effects.size(),
          Result.SideExits.size(),
          Result.IoCalls.size(),
          Result.Statements.size(),
          Pending.size(),
          StatementReads.size(),
          MathCalls.size(),
          Waived ? Waived->Met.size() : 0};
}

void Evaluator::restore(const Checkpoint &To) {
  Current = To.Current;
  Nesting = To.Nesting;
  Result.Effects.resize(To.Effects);
  Result.SideExits.resize(To.SideExits);
  Result.IoCalls.resize(To.IoCalls);
  Result.Statements.resize(To.Statements);
  Pending.resize(To.Pending);
  StatementReads.resize(To.Reads);
  MathCalls.resize(To.Calls);
  if (Waived)
    Waived->Met.resize(To.Obstacles);
}

/// Evaluates a node. The outermost node that a call site cannot take apart is
/// recorded as one statement of the step.
Expr Evaluator::run(const Node &N) {
  if (!Current.Live)
    return zero(N.Type);
  spend(N);
  const bool IsMaster = N.AsMaster && Nesting.Running == Threads::Every;
  const bool HasParts =
      N.Structural && !IsMaster &&
      std::ranges::all_of(N.Children, [](const Node *Child) {
        return Child->Site || Child->Structural || Child->Children.empty();
      });
  if (!Nesting.InStatement && !HasParts && (!N.Structural || N.Site))
    return statement(N);
  Expr Value = IsMaster ? run(*N.AsMaster)
               : Waived ? computeOrWaive(N)
                        : compute(N);
  return Value ? Value : zero(N.Type);
}

Expr Evaluator::statement(const Node &N) {
  const Checkpoint Before = save();
  Nesting.InStatement = true;
  Expr Value = run(N);
  Nesting.InStatement = false;
  StepStatement Done{&N,
                     Before.Current.When,
                     Result.Effects.size() > Before.Effects,
                     Pending.size() > Before.Pending,
                     std::exchange(StatementReads, {}),
                     {},
                     Value};
  // The statement's own temporaries have no name, so no other code can read
  // them.
  const auto IsOwn = [&](Expr Scalar) {
    return declarationOf(Scalar) >= std::ssize(Before.Nesting.Declared) &&
           Symbols.variableOf(Scalar)->IsTemporary;
  };
  for (const auto &[Scalar, New] : Current.Scalars)
    if (Current.Live && isAlive(Scalar) &&
        New != valueOf(Scalar, Before.Current.Scalars) && !IsOwn(Scalar))
      Done.Writes[Scalar] = New;
  Result.Statements.push_back(std::move(Done));
  return Value;
}

Expr Evaluator::compute(const Node &N) {
  const std::vector<const Node *> &Children = N.Children;
  switch (N.Kind) {
  case Form::Constant:
    return N.Value;
  case Form::Address:
    if (N.Var->IsThreadLocal && Nesting.Running != Threads::NoTeam)
      refuse(Obstacle::ThreadLocal, where(N),
             "each thread of the team has its own '" + N.Var->Name + "'");
    if (const auto Own = WorkArrayOf.find(N.Var);
        Own != WorkArrayOf.end() && Own->second)
      return Own->second;
    if (Expr Block = spareFor(*N.Var, Result, Symbols))
      return Block;
    return Symbols.address(*N.Var);
  case Form::Member:
    return memberArray(run(*Children[0]), N.TypeLayout);
  case Form::Load:
    return load(run(*Children[0]), N.Type, N);
  case Form::Old:
    return load(Nesting.Targets.back(), N.Type, N);
  case Form::Assign:
    return assign(N);
  case Form::Unary:
    return ir::unary(N.Operator, run(*Children[0]));
  case Form::Binary:
    return binary(N);
  case Form::Convert:
    return convert(N);
  case Form::Math: {
    Expr Call = ir::call(N.Name, operands(N), N.Type);
    if (Call->Function == ir::MathFunction::Abs &&
        ir::constantOf(Call->Operands[0]))
      return ir::integer(std::abs(Call->Operands[0]->Number), N.Type);
    if (!Nesting.Loops.empty() && ir::errorsOf(Call))
      MathCalls.push_back({Current.When, Call});
    return Call;
  }
  case Form::Unknown:
    return unknown(N.Type, refusal(N.Obstacle, where(N), N.Cause), N);
  case Form::Opaque:
    refuse(N.Obstacle, where(N), N.Cause);
  case Form::Fatal:
    refuse(refusal(N.Obstacle, where(N), N.Cause), Rejection::Form::Fatal);
  case Form::OpenMP:
    openMP(N);
    return nullptr;
  case Form::Exit:
    if (Nesting.Loops.empty())
      refuse(Obstacle::ExitWithinStep, where(N), "the program may end here");
    record(Effect::Form::Failure, N);
    Current.Live = false;
    return nullptr;
  case Form::Declare: {
    Expr Value = Children.empty() ? nullptr : run(*Children[0]);
    declare(*N.Var);
    if (mayAllocate() && needsSpare(*N.Var))
      addSpare(Result,
               N.Var->Bytes ? run(*N.Var->Bytes)
                            : ir::integer(N.Var->TypeLayout->Size),
               N, Symbols);
    else
      declareArray(N);
    if (Value)
      store(Symbols.address(*N.Var), Value, N.Type, N);
    return nullptr;
  }
  case Form::Sequence:
  case Form::Block:
    return sequence(N);
  case Form::Breakable: {
    const size_t Mark = Pending.size();
    const PathCondition Entry = Current.When;
    ++Nesting.Breakables;
    sequence(N);
    --Nesting.Breakables;
    return arrive(Form::Break, Mark, Entry);
  }
  case Form::Call:
    return call(N);
  case Form::IoCall:
    return ioCall(N);
  case Form::Copy:
  case Form::Swap:
    return moveObject(N);
  case Form::MoveBytes:
  case Form::ClearBytes:
    return moveBytes(N);
  case Form::Allocate:
  case Form::Free:
    return allocateOrFree(N);
  case Form::If:
    return branch(N);
  case Form::Loop:
    Waived ? loopOrWaive(N) : loop(N);
    return nullptr;
  case Form::Break:
  case Form::Continue:
  case Form::Return:
    jump(N);
  }
  return nullptr;
}

/// Whether an allocation here would happen just once in every step.
bool Evaluator::mayAllocate() const {
  return Assumed.HasSpares && Nesting.Loops.empty() && Current.When.empty() &&
         Nesting.Running == Threads::NoTeam;
}

Expr Evaluator::allocateOrFree(const Node &N) {
  Expr Argument = run(*N.Children[0]);
  if (!Current.Live || (N.Kind == Form::Free && ir::constantOf(Argument) == 0))
    return nullptr;
  if (N.Kind == Form::Free && WorkArrays.contains(Argument)) {
    WorkArrays[Argument].IsAllocated = false;
    return nullptr;
  }
  if (N.Kind == Form::Allocate &&
      (!Nesting.Loops.empty() ||
       (Nesting.Running == Threads::Every && !Assumed.IsShared)))
    return allocateWorkArray(Argument, N);
  if (!mayAllocate())
    refuse(Obstacle::ScratchArray, where(N),
           N.Kind == Form::Free ? "an array is freed here"
                                : "an array is allocated here");
  if (N.Kind == Form::Allocate)
    return addSpare(Result, Argument, N, Symbols);
  freeBlock(Result, Argument, N, Symbols);
  return nullptr;
}

void Evaluator::leaveScope(size_t Declared) {
  if (Nesting.Declared.size() == Declared)
    return;
  Nesting.Declared.resize(Declared);
  BudgetScope::charge(Current.Scalars.size() / 4);
  std::erase_if(Current.Scalars,
                [&](const auto &Entry) { return !isAlive(Entry.first); });
}

Expr Evaluator::sequence(const Node &N) {
  const size_t Declared = Nesting.Declared.size();
  Expr Value = nullptr;
  for (const Node *Child : N.Children)
    Value = N.Structural ? runOrExit(*Child) : run(*Child);
  if (N.Kind == Form::Block)
    leaveScope(Declared);
  return Current.Live ? Value : nullptr;
}

} // namespace stencilc::frontend
