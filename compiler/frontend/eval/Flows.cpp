// Control splits at branches and jumps, and then joins again or halts.
#include "frontend/eval/Evaluator.h"

#include "frontend/eval/Budget.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace stencilc::frontend {

void Evaluator::halt(const ir::RejectReason &Why, bool Leaves) {
  Result.Halts.push_back(
      {Now.When, Result.Effects.size(),
       At.InUnit ? static_cast<int>(Result.Units.size()) : -1, Why, Leaves,
       Now.Cells});
  Now.Live = false;
}

/// Code that only some steps reach need not be modelled: they halt there.
Expr Evaluator::attempt(const Node &N) {
  if (!At.Loops.empty() || Now.When.empty() || !Now.Live)
    return run(N);
  for (Expr Test : Now.When)
    if (Given.Halting.contains(Test)) {
      halt(Given.Halting.at(Test), false);
      return zero(N.Type);
    }
  const Checkpoint Before = save();
  const std::variant<Expr, Rejection> Evaluated =
      catchRejection([&] { return run(N); });
  if (const Expr *Value = std::get_if<Expr>(&Evaluated))
    return *Value;
  const Rejection &Rejected = std::get<Rejection>(Evaluated);
  if (Rejected.endsAttempt())
    refuse(Rejected.Why, Rejected.Kind);
  restore(Before);
  halt(Rejected.Why, Rejected.Kind == Rejection::Form::LeavesTimeLoop);
  return zero(N.Type);
}

void Evaluator::jump(const Node &N) {
  if ((N.Kind == Form::Break && At.Breakables == 0) ||
      (N.Kind == Form::Return && At.Calls.empty()))
    refuse(refusal("control-flow", N.Where, "this ends the time loop"),
           Rejection::Form::LeavesTimeLoop);
  Expr Value = N.Children.empty() ? nullptr : run(*N.Children[0]);
  if (!Now.Live)
    return;
  Flow &Leaving = Pending.emplace_back(Now);
  Leaving.Value = Value;
  Leaving.Jump = N.Kind;
  Now.Live = false;
}

/// Joins the current flow with those that have jumped here since `Mark`.
Expr Evaluator::arrive(Form Jump, size_t Mark, const Path &Entry, Expr Value) {
  const auto Others = std::stable_partition(
      Pending.begin() + Mark, Pending.end(),
      [&](const Flow &Waiting) { return Waiting.Jump != Jump; });
  std::vector<Flow> Flows(std::make_move_iterator(Others),
                          std::make_move_iterator(Pending.end()));
  Pending.erase(Others, Pending.end());
  Now.Value = Value;
  Flows.push_back(std::move(Now));
  return join(std::move(Flows), Mark, Entry);
}

/// A flow that has halted is never modelled further, so unless a jump is still
/// pending, those that arrive are all that entered.
Expr Evaluator::join(std::vector<Flow> Flows, size_t Mark, const Path &Entry) {
  std::erase_if(Flows, [](const Flow &Each) { return !Each.Live; });
  if (Flows.empty()) {
    Now = {{}, Entry, false};
    return nullptr;
  }
  Now = std::move(Flows.back());
  for (Flows.pop_back(); !Flows.empty(); Flows.pop_back()) {
    const Flow &Other = Flows.back();
    const auto [OtherRest, Rest] = std::ranges::mismatch(Other.When, Now.When);
    Expr Theirs = allOf({OtherRest, Other.When.end()});
    Expr Ours = allOf({Rest, Now.When.end()});
    Now.When.erase(Rest, Now.When.end());
    if (Theirs && Ours && Ours != negation(Theirs))
      Now.When.push_back(ir::either(Theirs, Ours));
    Expr Test = Theirs ? Theirs : negation(Ours);
    const auto Choose = [&](Expr A, Expr B) {
      if (!A || !B || A->ValueType != B->ValueType)
        return A ? A : B;
      return Test->Kind == Op::Not ? ir::select(Test->Operands[0], B, A)
                                   : ir::select(Test, A, B);
    };
    // A local that one flow leaves uninitialised is not read on that flow.
    const auto In = [&](const ExprMap &Cells, Expr Cell) {
      return !Cells.contains(Cell) && isLocal(Cell) ? nullptr
                                                    : valueOf(Cell, Cells);
    };
    ExprMap Merged = Now.Cells;
    Merged.insert(Other.Cells.begin(), Other.Cells.end());
    for (auto &[Cell, Value] : Merged)
      Value = Choose(In(Other.Cells, Cell), In(Now.Cells, Cell));
    Now.Cells = std::move(Merged);
    Now.Value = Choose(Other.Value, Now.Value);
  }
  if (Pending.size() == Mark)
    Now.When = Entry;
  return Now.Value;
}

Expr Evaluator::branch(const Node &N) {
  BudgetScope::charge(2 * Now.Cells.size() + Now.When.size());
  Expr Test = bareTest(run(*N.Children[0]));
  if (Given.Tests.contains(Test))
    Test = ir::integer(Given.Tests.at(Test), Type::I32);
  if (const auto Known = ir::constantOf(Test); Known || !Now.Live)
    return attempt(*N.Children[Known.value_or(0) ? 1 : 2]);
  const Flow Entry = Now;
  const size_t Mark = Pending.size(), Halts = Result.Halts.size();
  std::vector<Flow> Arms;
  std::vector<size_t> Starts;
  for (const int Arm : {1, 2}) {
    Now = Entry;
    Now.When.push_back(Arm == 1 ? Test : negation(Test));
    Starts.push_back(Result.Effects.size());
    Expr Value = attempt(*N.Children[Arm]);
    Now.Value = Value;
    Arms.push_back(std::move(Now));
  }
  if (Halts == Result.Halts.size() && Mark == Pending.size())
    mergeArms(Test, Starts[0], Starts[1], Arms[1]);
  return join(std::move(Arms), Mark, Entry.When);
}

/// Where both arms make the same stores but for their addresses or values, as
/// `if (t % 2) sweep(a, b); else sweep(b, a);` does, they become one.
void Evaluator::mergeArms(Expr Test, size_t First, size_t Second,
                          const Flow &Else) {
  std::vector<Effect> &Effects = Result.Effects;
  const size_t Count = Second - First;
  if (Count == 0 || Effects.size() != Second + Count)
    return;
  // The second arm's reads are stamped as if after the first arm's stores.
  bool Possible = true;
  Rewriter Restamp([&](Expr E, Rewriter &Self) -> Expr {
    if (E->Kind != Op::Lookup || Table.reading(E).Stamp < Second)
      return nullptr;
    Reading How = Table.reading(E);
    How.Stamp -= Count;
    Possible &= At.Loops.empty() ? How.Loop < 0 : How.Loop == At.Loops.back();
    return Table.read(Self(E->Operands[0]), How);
  });
  for (const auto &[Cell, Value] : Else.Cells)
    if (isAlive(Cell) && Restamp(Value) != Value)
      return;
  const bool ByStep = At.Loops.empty();
  std::map<std::pair<Expr, Expr>, Expr> Done;
  const std::function<Expr(Expr, Expr)> Merge = [&](Expr A, Expr B) {
    if (Expr Known = A == B ? A : Done[{A, B}])
      return Known;
    const bool Reads = A->Kind == Op::Lookup && B->Kind == Op::Lookup;
    if (!ByStep || A->Kind != B->Kind || A->ValueType != B->ValueType ||
        A->Callee != B->Callee || A->Operands.empty() ||
        (Reads && Table.reading(B).Stamp - Table.reading(A).Stamp != Count) ||
        !std::ranges::equal(A->Operands, B->Operands, {}, &ir::Node::ValueType,
                            &ir::Node::ValueType))
      return Done[{A, B}] = ir::select(Test, A, Restamp(B));
    std::vector<Expr> Operands = A->Operands;
    for (size_t Place = 0; Place < Operands.size(); ++Place)
      Operands[Place] = Merge(Operands[Place], B->Operands[Place]);
    return Done[{A, B}] = ir::withOperands(A, Operands);
  };
  const auto SameLoop = [&](int A, int B) {
    const Sweep &X = Result.Sweeps[A], &Y = Result.Sweeps[B];
    return std::tie(X.Lo, X.Hi, X.Stride, X.Descending) ==
           std::tie(Y.Lo, Y.Hi, Y.Stride, Y.Descending);
  };
  std::vector<Effect> Merged;
  for (size_t Place = 0; Place < Count; ++Place) {
    Effect A = Effects[First + Place], B = Effects[Second + Place];
    std::erase(A.When, Test);
    std::erase(B.When, negation(Test));
    if ((A.Kind != Effect::Form::Store && A.Kind != Effect::Form::Exchange) ||
        B.Kind != A.Kind || A.When != B.When ||
        A.Value->ValueType != B.Value->ValueType ||
        !std::ranges::equal(A.Loops, B.Loops, SameLoop) ||
        (A.Address != B.Address && (!ByStep || A.Loops.empty())))
      return;
    // Loops that the first arm shares must be shared in the second too.
    for (size_t Depth = 0; Place > 0 && Depth < A.Loops.size(); ++Depth)
      if (std::ranges::count(Effects[First + Place - 1].Loops,
                             A.Loops[Depth]) !=
          std::ranges::count(Effects[Second + Place - 1].Loops, B.Loops[Depth]))
        return;
    A.Address = A.Address ? Merge(A.Address, B.Address) : nullptr;
    A.Value = Merge(A.Value, B.Value);
    Merged.push_back(std::move(A));
  }
  if (!Possible)
    return;
  Effects.resize(First);
  Effects.insert(Effects.end(), Merged.begin(), Merged.end());
}

} // namespace stencilc::frontend
