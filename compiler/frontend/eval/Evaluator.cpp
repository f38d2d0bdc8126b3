#include "frontend/eval/Evaluator.h"

#include "frontend/eval/Budget.h"
#include "ir/Errno.h"
#include "ir/Text.h"

#include <algorithm>
#include <utility>

namespace stencilc::frontend {

constexpr int64_t MaxWork = 2'000'000;

std::variant<Trace, Rejection>
evaluateStep(const Node &Code, const Assumptions &Given, Symbols &Table) {
  return catchRejection([&] { return Evaluator(Given, Table).step(Code); });
}

Trace Evaluator::step(const Node &Code) {
  if (Code.Kind == Form::Loop) {
    run(*Code.Children[1]);
    arrive(Form::Continue, 0, {});
    run(*Code.Children[2]);
    Result.Continues = run(*Code.Children[0]);
  } else {
    run(Code);
  }
  if (!Now.Live && !Result.Halts.empty())
    refuse(Result.Halts.back().Why);
  if (!Pending.empty())
    refuse("control-flow", Code.Where, "the statement jumps out of itself");
  for (const auto &[Cell, Value] : Now.Cells)
    if (!isLocal(Cell) && Value != Cell)
      Result.Next[Cell] = Value;
  return std::move(Result);
}

const ir::Location &Evaluator::where(const Node &N) const {
  return At.LibraryCall ? *At.LibraryCall : N.Where;
}

void Evaluator::spend(const Node &N) {
  BudgetScope::charge();
  if (++Work > MaxWork)
    refuse(refusal("limit", where(N),
                   ir::cat("a step has more than ", MaxWork,
                           " operations once unrolled")),
           Rejection::Form::Fatal);
}

Evaluator::Checkpoint Evaluator::save() const {
  BudgetScope::charge(Now.Cells.size());
  return {Now,
          At,
          Result.Effects.size(),
          Result.Halts.size(),
          Result.Quiet.size(),
          Result.Units.size(),
          Pending.size(),
          UnitReads.size(),
          MathCalls.size()};
}

void Evaluator::restore(const Checkpoint &To) {
  Now = To.Now;
  At = To.At;
  Result.Effects.resize(To.Effects);
  Result.Halts.resize(To.Halts);
  Result.Quiet.resize(To.Quiet);
  Result.Units.resize(To.Units);
  Pending.resize(To.Pending);
  UnitReads.resize(To.Reads);
  MathCalls.resize(To.Calls);
}

Expr Evaluator::run(const Node &N) {
  if (!Now.Live)
    return zero(N.Type);
  spend(N);
  const bool HasParts =
      N.Structural && std::ranges::all_of(N.Children, [](const Node *Child) {
        return Child->Place || Child->Structural || Child->Children.empty();
      });
  if (!At.InUnit && !HasParts && (!N.Structural || N.Place))
    return unit(N);
  Expr Value = compute(N);
  return Value ? Value : zero(N.Type);
}

Expr Evaluator::unit(const Node &N) {
  const Checkpoint Before = save();
  At.InUnit = true;
  Expr Value = run(N);
  At.InUnit = false;
  Unit Done{&N,
            Before.Now.When,
            Result.Effects.size() > Before.Effects,
            Pending.size() > Before.Pending,
            std::exchange(UnitReads, {}),
            {},
            Value};
  // Only a pointer can reach the unit's own temporaries, and that has no name.
  const auto IsOwn = [&](Expr Cell) {
    return declarationOf(Cell) >= std::ssize(Before.At.Declared) &&
           Table.variableOf(Cell)->IsTemporary;
  };
  for (const auto &[Cell, New] : Now.Cells)
    if (Now.Live && isAlive(Cell) && New != valueOf(Cell, Before.Now.Cells) &&
        !IsOwn(Cell))
      Done.Writes[Cell] = New;
  Result.Units.push_back(std::move(Done));
  return Value;
}

Expr Evaluator::compute(const Node &N) {
  const std::vector<const Node *> &Of = N.Children;
  switch (N.Kind) {
  case Form::Constant:
    return N.Value;
  case Form::Address:
    if (N.Var->IsThreadLocal && At.Running != Threads::NoTeam)
      refuse("openmp-clause", where(N),
             "each thread of the team has its own '" + N.Var->Name + "'");
    return Table.address(*N.Var);
  case Form::Member:
    return memberArray(run(*Of[0]), N.Of);
  case Form::Load:
    return load(run(*Of[0]), N.Type, N);
  case Form::Old:
    return load(At.Targets.back(), N.Type, N);
  case Form::Assign:
    return assign(N);
  case Form::Unary:
    return ir::unary(N.Operator, run(*Of[0]));
  case Form::Binary:
    return binary(N);
  case Form::Convert:
    return convert(N);
  case Form::Math: {
    Expr Call = ir::call(N.Name, operands(N), N.Type);
    if (Call->Function == ir::MathFunction::Abs &&
        ir::constantOf(Call->Operands[0]))
      return ir::integer(std::abs(Call->Operands[0]->Number), N.Type);
    if (!At.Loops.empty() && ir::errorsOf(Call))
      MathCalls.push_back({Now.When, Call});
    return Call;
  }
  case Form::Unknown:
    return Table.unknown(N.Type,
                         refusal("unsupported-code", where(N),
                                 "the text of a string is not modelled"),
                         &N);
  case Form::Opaque:
    refuse(N.RejectId, where(N), N.Cause);
  case Form::Fatal:
    refuse(refusal(N.RejectId, where(N), N.Cause), Rejection::Form::Fatal);
  case Form::OpenMP:
    openMP(N);
    return nullptr;
  case Form::Exit:
    if (At.Loops.empty())
      refuse("control-flow", where(N), "the program may end here");
    record(Effect::Form::Failure, N);
    Now.Live = false;
    return nullptr;
  case Form::Declare: {
    Expr Value = Of.empty() ? nullptr : run(*Of[0]);
    declare(*N.Var);
    if (Value)
      store(Table.address(*N.Var), Value, N.Type, N);
    return nullptr;
  }
  case Form::Sequence:
  case Form::Block:
    return sequence(N);
  case Form::Breakable: {
    const size_t Mark = Pending.size();
    const Path Entry = Now.When;
    ++At.Breakables;
    sequence(N);
    --At.Breakables;
    return arrive(Form::Break, Mark, Entry);
  }
  case Form::Call:
    return call(N);
  case Form::Quiet:
    return quiet(N);
  case Form::Copy:
  case Form::Swap:
    return moveObject(N);
  case Form::MoveBytes:
  case Form::ClearBytes:
    return moveBytes(N);
  case Form::If:
    return branch(N);
  case Form::Loop:
    loop(N);
    return nullptr;
  case Form::Break:
  case Form::Continue:
  case Form::Return:
    jump(N);
  }
  return nullptr;
}

void Evaluator::leaveScope(size_t Declared) {
  if (At.Declared.size() == Declared)
    return;
  At.Declared.resize(Declared);
  BudgetScope::charge(Now.Cells.size() / 4);
  std::erase_if(Now.Cells,
                [&](const auto &Entry) { return !isAlive(Entry.first); });
}

Expr Evaluator::sequence(const Node &N) {
  const size_t Declared = At.Declared.size();
  Expr Value = nullptr;
  for (const Node *Child : N.Children)
    Value = N.Structural ? attempt(*Child) : run(*Child);
  if (N.Kind == Form::Block)
    leaveScope(Declared);
  return Now.Live ? Value : nullptr;
}

} // namespace stencilc::frontend
