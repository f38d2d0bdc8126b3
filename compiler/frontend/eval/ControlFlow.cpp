// Evaluating branches and jumps. Control splits into paths, which either merge
// again, with a selection for each scalar that differs, or end in a side exit.
#include "frontend/eval/Evaluator.h"

#include "frontend/eval/Budget.h"

#include <algorithm>
#include <functional>
#include <span>
#include <utility>

namespace stencilc::frontend {

void Evaluator::takeSideExit(const ir::RejectReason &Why, bool LeavesLoop) {
  Result.SideExits.push_back(
      {Current.When, Result.Effects.size(),
       Nesting.InStatement ? static_cast<int>(Result.Statements.size()) : -1,
       Why, LeavesLoop, Current.Scalars});
  Current.Live = false;
}

/// Evaluates code that may be conditional. If it is refused and only some steps
/// reach it, its evaluation is undone and the path ends in a side exit.
Expr Evaluator::runOrExit(const Node &N) {
  // What a library's function always does is waived at the user's call of it.
  const size_t Given =
      Waived && Nesting.LibraryCall ? Nesting.TestsBeforeLibrary : 0;
  if (!Nesting.Loops.empty() || Current.When.size() <= Given || !Current.Live)
    return run(N);
  for (const auto &[Taken, Why] : Assumed.SideExitTests)
    for (Expr Test : Current.When)
      if (Test == Taken || std::ranges::count(conjunctsOf(Test), Taken)) {
        takeSideExit(Why, false);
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
  takeSideExit(Rejected.Why, Rejected.Kind == Rejection::Form::LeavesTimeLoop);
  return zero(N.Type);
}

void Evaluator::jump(const Node &N) {
  if ((N.Kind == Form::Break && Nesting.Breakables == 0) ||
      (N.Kind == Form::Return && Nesting.Calls.empty()))
    refuse(Nesting.Loops.empty() ? refusal(Obstacle::ExitWithinStep, N.Where,
                                           "this ends the time loop")
                                 : refusal(Obstacle::EarlyExit, N.Where,
                                           "this can end a sweep early"),
           Rejection::Form::LeavesTimeLoop);
  Expr Value = N.Children.empty() ? nullptr : run(*N.Children[0]);
  if (!Current.Live)
    return;
  ControlPath &Leaving = Pending.emplace_back(Current);
  Leaving.Value = Value;
  Leaving.Jump = N.Kind;
  Leaving.JumpsAt = where(N);
  Current.Live = false;
}

/// Merges the current path with those that have jumped here. `Mark` is the
/// length that `Pending` had when the construct was entered.
Expr Evaluator::arrive(Form Jump, size_t Mark, const PathCondition &Entry,
                       Expr Value) {
  const auto Others = std::stable_partition(
      Pending.begin() + Mark, Pending.end(),
      [&](const ControlPath &Waiting) { return Waiting.Jump != Jump; });
  std::vector<ControlPath> Paths(std::make_move_iterator(Others),
                                 std::make_move_iterator(Pending.end()));
  Pending.erase(Others, Pending.end());
  Current.Value = Value;
  Paths.push_back(std::move(Current));
  return join(std::move(Paths), Mark, Entry);
}

/// Merges paths into the current one. Those that took a side exit are not
/// modelled further. So unless a jump is still pending, the merged path has
/// just the condition `Entry` under which the construct was entered.
Expr Evaluator::join(std::vector<ControlPath> Paths, size_t Mark,
                     const PathCondition &Entry) {
  std::erase_if(Paths, [](const ControlPath &Each) { return !Each.Live; });
  if (Paths.empty()) {
    Current = {{}, Entry, false};
    return nullptr;
  }
  Current = std::move(Paths.back());
  for (Paths.pop_back(); !Paths.empty(); Paths.pop_back()) {
    const ControlPath &Other = Paths.back();
    const auto [OtherRest, Rest] =
        std::ranges::mismatch(Other.When, Current.When);
    Expr Theirs = allOf({OtherRest, Other.When.end()});
    Expr Ours = allOf({Rest, Current.When.end()});
    Current.When.erase(Rest, Current.When.end());
    if (Theirs && Ours && Ours != negation(Theirs))
      Current.When.push_back(ir::either(Theirs, Ours));
    Expr Test = Theirs ? Theirs : negation(Ours);
    const auto Choose = [&](Expr A, Expr B) {
      if (!A || !B || A->ValueType != B->ValueType)
        return A ? A : B;
      return Test->Kind == Op::Not ? ir::select(Test->Operands[0], B, A)
                                   : ir::select(Test, A, B);
    };
    // A local that one path leaves uninitialised is not read on that path.
    const auto In = [&](const ExprMap &Scalars, Expr Scalar) {
      return !Scalars.contains(Scalar) && isLocal(Scalar)
                 ? nullptr
                 : valueOf(Scalar, Scalars);
    };
    ExprMap Merged = Current.Scalars;
    Merged.insert(Other.Scalars.begin(), Other.Scalars.end());
    for (auto &[Scalar, Value] : Merged)
      Value = Choose(In(Other.Scalars, Scalar), In(Current.Scalars, Scalar));
    Current.Scalars = std::move(Merged);
    Current.Value = Choose(Other.Value, Current.Value);
  }
  if (Pending.size() == Mark)
    Current.When = Entry;
  return Current.Value;
}

/// A test of the addresses of functions alone, such as `f != NULL`, decided.
static Expr withFunctionsApart(Expr Test, SymbolTable &Symbols) {
  const auto IsOrdered = [](Expr Part) {
    return !Part->Operands.empty() && Part->Kind != Op::Not &&
           Part->Kind != Op::Equal && Part->Kind != Op::NotEqual;
  };
  if (Symbols.depends(Test) || ir::constantOf(Test) ||
      std::ranges::any_of(ir::nodesOf({Test}), IsOrdered))
    return Test;
  Expr Decided = Rewriter([&](Expr E, Rewriter &) {
    const Symbol *S = Symbols.symbol(E, Symbol::Form::Address);
    return S && S->Var->Code ? ir::integer(INT64_MIN + E->Number) : nullptr;
  })(Test);
  return ir::constantOf(Decided) ? Decided : Test;
}

Expr Evaluator::branch(const Node &N) {
  BudgetScope::charge(2 * Current.Scalars.size() + Current.When.size());
  Expr Test = withFunctionsApart(bareTest(run(*N.Children[0])), Symbols);
  if (Assumed.Tests.contains(Test))
    Test = ir::integer(Assumed.Tests.at(Test), Type::I32);
  if (const auto Known = ir::constantOf(Test); Known || !Current.Live)
    return runOrExit(*N.Children[Known.value_or(0) ? 1 : 2]);
  const ControlPath Entry = Current;
  const size_t Mark = Pending.size(), SideExits = Result.SideExits.size();
  std::vector<ControlPath> Arms;
  std::vector<size_t> Starts;
  for (const int Arm : {1, 2}) {
    Current = Entry;
    Current.When.push_back(Arm == 1 ? Test : negation(Test));
    Starts.push_back(Result.Effects.size());
    const Node &Code = *N.Children[Arm];
    Expr Value = !Nesting.Loops.empty() ? runOrExclude(Code)
                 : Waived               ? armOrExit(Code)
                                        : runOrExit(Code);
    Current.Value = Value;
    Arms.push_back(std::move(Current));
  }
  // Some point must take an arm, so both cannot be assumed not to run.
  if (!Nesting.Loops.empty() && !Arms[0].Live && !Arms[1].Live &&
      Mark == Pending.size()) {
    if (SideExits < Result.SideExits.size())
      refuse(Result.SideExits[SideExits].Why);
    for (size_t Index = Starts[0]; Index < Result.Effects.size(); ++Index)
      if (const auto &Why = Result.Effects[Index].Unmodelled)
        refuse(*Why);
  }
  if (SideExits == Result.SideExits.size() && Mark == Pending.size() &&
      !Assumed.Unmerged.contains(Test))
    mergeArms(Test, Starts[0], Starts[1], Arms[1]);
  return join(std::move(Arms), Mark, Entry.When);
}

/// Whether two addresses move apart from point to point in one array, as along
/// a row and a column. They are then not in two of its time levels.
static bool driftApart(Expr A, Expr B, SymbolTable &Symbols) {
  Expander Expand(Symbols);
  return A != B && Symbols.rooted(A).Root == Symbols.rooted(B).Root &&
         depends(Symbols, Expand.modular(A) - Expand.modular(B)) & OnCounters;
}

/// If both arms make the same stores but for their addresses or values, as in
/// `if (t % 2) sweep(a, b); else sweep(b, a);`, merges them into unconditional
/// stores. The arms' effects start at `First` and at `Second`.
void Evaluator::mergeArms(Expr Test, size_t First, size_t Second,
                          const ControlPath &Else) {
  std::vector<Effect> &Effects = Result.Effects;
  const size_t Count = Second - First;
  if (Count == 0 || Effects.size() != Second + Count)
    return;
  // The second arm's reads were numbered as if they followed the first arm's
  // stores.
  bool Possible = true;
  Rewriter Renumber([&](Expr E, Rewriter &Self) -> Expr {
    if (E->Kind != Op::Lookup || Symbols.readInfo(E).EffectsBefore < Second)
      return nullptr;
    ReadInfo Info = Symbols.readInfo(E);
    Info.EffectsBefore -= Count;
    Possible &= Nesting.Loops.empty() ? Info.Loop < 0
                                      : Info.Loop == Nesting.Loops.back();
    return Symbols.read(Self(E->Operands[0]), Info);
  });
  for (const auto &[Scalar, Value] : Else.Scalars)
    if (isAlive(Scalar) && Renumber(Value) != Value)
      return;
  const bool ByStep = Nesting.Loops.empty();
  const bool SameStores =
      std::ranges::equal(std::span(Effects).subspan(First, Count),
                         std::span(Effects).subspan(Second), {},
                         &Effect::Address, &Effect::Address);
  std::map<std::pair<Expr, Expr>, Expr> Done;
  const std::function<Expr(Expr, Expr)> Merge = [&](Expr A, Expr B) {
    if (Expr Known = A == B ? A : Done[{A, B}])
      return Known;
    const bool Reads = A->Kind == Op::Lookup && B->Kind == Op::Lookup;
    if (!ByStep || A->Kind != B->Kind || A->ValueType != B->ValueType ||
        A->Callee != B->Callee || A->Operands.empty() ||
        (Reads && Symbols.readInfo(B).EffectsBefore -
                          Symbols.readInfo(A).EffectsBefore !=
                      Count) ||
        !std::ranges::equal(A->Operands, B->Operands, {}, &ir::Node::ValueType,
                            &ir::Node::ValueType))
      return Done[{A, B}] = ir::select(Test, A, Renumber(B));
    // Two arms that differ only in the neighbours they read take differences
    // along different axes.
    if (Reads && SameStores && A->Operands != B->Operands &&
        Symbols.baseOf(A->Operands[0]) == Symbols.baseOf(B->Operands[0]))
      Possible = false;
    std::vector<Expr> Operands = A->Operands;
    for (size_t Index = 0; Index < Operands.size(); ++Index)
      Operands[Index] = Merge(Operands[Index], B->Operands[Index]);
    return Done[{A, B}] = ir::withOperands(A, Operands);
  };
  const auto SameLoop = [&](int A, int B) {
    const Sweep &X = Result.Sweeps[A], &Y = Result.Sweeps[B];
    return std::tie(X.Lo, X.Hi, X.Stride, X.Descending) ==
           std::tie(Y.Lo, Y.Hi, Y.Stride, Y.Descending);
  };
  std::vector<Effect> Merged;
  for (size_t Index = 0; Index < Count; ++Index) {
    Effect A = Effects[First + Index], B = Effects[Second + Index];
    std::erase(A.When, Test);
    std::erase(B.When, negation(Test));
    if ((A.Kind != Effect::Form::Store && A.Kind != Effect::Form::Exchange) ||
        B.Kind != A.Kind || A.When != B.When ||
        A.Value->ValueType != B.Value->ValueType ||
        !std::ranges::equal(A.Loops, B.Loops, SameLoop) ||
        (A.Address != B.Address && (!ByStep || A.Loops.empty() ||
                                    driftApart(A.Address, B.Address, Symbols))))
      return;
    // Loops that the first arm shares must be shared in the second too.
    for (size_t Depth = 0; Index > 0 && Depth < A.Loops.size(); ++Depth)
      if (std::ranges::count(Effects[First + Index - 1].Loops,
                             A.Loops[Depth]) !=
          std::ranges::count(Effects[Second + Index - 1].Loops, B.Loops[Depth]))
        return;
    A.Address = A.Address ? Merge(A.Address, B.Address) : nullptr;
    A.Value = Merge(A.Value, B.Value);
    Merged.push_back(std::move(A));
  }
  if (!Possible)
    return;
  if (ByStep)
    Result.MergedTests.insert(Test);
  Effects.resize(First);
  Effects.insert(Effects.end(), Merged.begin(), Merged.end());
}

} // namespace stencilc::frontend
