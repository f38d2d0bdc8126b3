#include "frontend/eval/Evaluator.h"

#include "ir/Text.h"

#include <algorithm>
#include <utility>

namespace stencilc::frontend {

constexpr size_t MaxCallDepth = 32;
constexpr int64_t MaxWork = 2'000'000;

namespace {
/// Thrown at a `break` or a `return` that ends the time loop.
struct Departure : ir::Refusal {};
} // namespace

Trace evaluateStep(const Node &Code, const Assumptions &Given, Symbols &Table) {
  return Evaluator(Given, Table).step(Code);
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
    throw Result.Halts.back().Why;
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
  if (++Work > MaxWork)
    throw FatalRefusal{refusal("limit", where(N),
                               ir::cat("a step has more than ", MaxWork,
                                       " operations once unrolled"))};
}

Evaluator::Checkpoint Evaluator::save() const {
  return {Now,
          At,
          Result.Effects.size(),
          Result.Halts.size(),
          Result.Quiet.size(),
          Result.Units.size(),
          Pending.size()};
}

void Evaluator::restore(const Checkpoint &To) {
  Now = To.Now;
  At = To.At;
  Result.Effects.resize(To.Effects);
  Result.Halts.resize(To.Halts);
  Result.Quiet.resize(To.Quiet);
  Result.Units.resize(To.Units);
  Pending.resize(To.Pending);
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
  if (N.Directive == Team::Offloads)
    throw FatalRefusal{refusal("offload", N.Where, "this runs on a device")};
  if (N.Directive == Team::Shares && At.Teams == 0)
    throw FatalRefusal{refusal("openmp-team", N.Where,
                               "this is shared by an OpenMP team that runs the "
                               "whole time loop")};
  ExprMap Kept;
  for (const Variable *Var : N.Private)
    if (Expr Cell = Table.cell(Table.address(*Var), 0, Var->Of->Scalar);
        Var->Of->Kind == Layout::Form::Scalar && isAlive(Cell))
      Kept[Cell] = valueOf(Cell, Now.Cells);
  At.Teams += N.Directive == Team::Starts;
  Expr Value = N.Directive == Team::Shares && N.Flag && At.Loops.empty()
                   ? takeTurns(N)
                   : compute(N);
  At.Teams -= N.Directive == Team::Starts;
  for (const auto &[Cell, Old] : Kept)
    if (isAlive(Cell))
      Now.Cells[Cell] = Old;
  return Value ? Value : zero(N.Type);
}

/// The model has one thread. It can stand for a team whose threads each run a
/// statement only if that statement gathers their parts of a reduction.
Expr Evaluator::takeTurns(const Node &N) {
  const Checkpoint Before = save();
  Expr Value = compute(N);
  bool Gathers = Result.Effects.size() == Before.Effects;
  for (const auto &[Cell, New] : Now.Cells)
    Gathers &= New == valueOf(Cell, Before.Now.Cells) || isLocal(Cell) ||
               (Table.depends(New) & OnFold) != 0;
  if (!Gathers)
    refuse("openmp-team", N.Where, "every thread of the team runs this");
  return Value;
}

Expr Evaluator::unit(const Node &N) {
  const Checkpoint Before = save();
  At.InUnit = true;
  UnitReads.clear();
  Expr Value = run(N);
  At.InUnit = false;
  Unit Done{&N,
            Before.Now.When,
            Result.Effects.size() > Before.Effects,
            Pending.size() > Before.Pending,
            UnitReads,
            {},
            Value};
  for (const auto &[Cell, New] : Now.Cells)
    if (Now.Live && isAlive(Cell) && New != valueOf(Cell, Before.Now.Cells))
      Done.Writes[Cell] = New;
  Result.Units.push_back(std::move(Done));
  return Value;
}

void Evaluator::halt(const ir::Refusal &Why, bool Leaves) {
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
  try {
    return run(N);
  } catch (const Departure &Why) {
    restore(Before);
    halt(Why, true);
  } catch (const ir::Refusal &Why) {
    restore(Before);
    halt(Why, false);
  }
  return zero(N.Type);
}

Expr Evaluator::compute(const Node &N) {
  const std::vector<const Node *> &Of = N.Children;
  switch (N.Kind) {
  case Form::Constant:
    return N.Value;
  case Form::Address:
    return Table.address(*N.Var);
  case Form::Member:
    return memberArray(run(*Of[0]), N.Of);
  case Form::Load:
    return load(run(*Of[0]), N.Type, N);
  case Form::Old:
    return load(At.Targets.back(), N.Type, N);
  case Form::Assign: {
    Expr Target = At.Targets.emplace_back(run(*Of[0]));
    Expr Old = N.Flag ? load(Target, N.Type, N) : nullptr;
    Expr Value = ir::convert(run(*Of[1]), asArithmetic(N.Type));
    At.Targets.pop_back();
    store(Target, Value, N.Type, N);
    return N.Flag ? Old : Value;
  }
  case Form::Unary:
    return ir::unary(N.Operator, run(*Of[0]));
  case Form::Binary: {
    Expr Left = run(*Of[0]), Right = run(*Of[1]);
    if (!Now.Live)
      return nullptr;
    // Such as the two ends of a short list.
    if (ir::isComparison(N.Operator) && N.Children[0]->Type == Type::Pointer)
      if (const auto A = Table.rooted(Left), B = Table.rooted(Right);
          A.Root && A.Root == B.Root && A.Offset && B.Offset)
        return ir::binary(N.Operator, ir::integer(*A.Offset),
                          ir::integer(*B.Offset));
    return arithmetic(N.Operator, Left, Right);
  }
  case Form::Convert:
    return ir::convert(run(*Of[0]), asArithmetic(N.Type));
  case Form::Math: {
    std::vector<Expr> Arguments;
    Arguments.reserve(Of.size());
    for (const Node *Argument : Of)
      Arguments.push_back(run(*Argument));
    if (N.Text.ends_with("abs") && ir::constantOf(Arguments[0]))
      return ir::integer(std::abs(Arguments[0]->Number), N.Type);
    return ir::call(N.Text, std::move(Arguments), N.Type);
  }
  case Form::Unknown:
    return Table.unknown(N.Type,
                         refusal("unsupported-code", where(N),
                                 "the text of a string is not modelled"));
  case Form::Opaque:
    refuse(N.Text, where(N), N.Cause);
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

/// Whether it is one of the MPI functions that halos are exchanged with.
static bool passesMessages(const std::string &Name) {
  return std::ranges::any_of(
      std::array{"MPI_Send", "MPI_Recv", "MPI_Isend", "MPI_Irecv", "MPI_Ssend",
                 "MPI_Issend", "MPI_Bsend", "MPI_Start", "MPI_Neighbor_",
                 "MPI_Ineighbor_", "MPI_Win_fence"},
      [&](const char *Prefix) { return Name.starts_with(Prefix); });
}

Expr Evaluator::exchange(const Node &N) {
  if (!At.Loops.empty() || At.Teams)
    refuse("opaque-call", where(N),
           "halos are exchanged inside a sweep or an OpenMP team");
  std::vector<Expr> Arguments;
  Arguments.reserve(N.Children.size());
  for (const Node *Argument : N.Children)
    Arguments.push_back(run(*Argument));
  if (Now.Live)
    record(Effect::Form::Exchange, N).Value =
        ir::call(N.Callee->Name, std::move(Arguments), Type::I64);
  return nullptr;
}

Expr Evaluator::call(const Node &N) {
  Function &Callee = *N.Callee;
  if (Callee.Define)
    std::exchange(Callee.Define, nullptr)(Callee);
  if (Callee.Name == "stencilc_slab_exchange" && N.Children.size() == 3)
    return exchange(N);
  if (passesMessages(Callee.Name))
    refuse("own-exchange", where(N),
           "'" + Callee.Name + "' passes messages between steps");
  if (!Callee.Body || Callee.Parameters.size() != N.Children.size())
    refuse("opaque-call", where(N),
           "'" + Callee.Name + "' may have side effects");
  std::vector<Expr> Arguments;
  Arguments.reserve(N.Children.size());
  for (const Node *Argument : N.Children)
    Arguments.push_back(run(*Argument));
  if (std::ranges::count(At.Calls, &Callee) || At.Calls.size() == MaxCallDepth)
    refuse("limit", where(N),
           ir::cat("'", Callee.Name, "' is recursive, or more than ",
                   MaxCallDepth, " calls deep"));
  const size_t Declared = At.Declared.size(), Mark = Pending.size();
  const Path Entry = Now.When;
  const ir::Location *Outer = At.LibraryCall;
  At.LibraryCall = N.Flag ? &where(N) : nullptr;
  At.Calls.push_back(&Callee);
  for (size_t Place = 0; Place < Arguments.size(); ++Place) {
    const Variable &Parameter = *Callee.Parameters[Place];
    if (Parameter.Of->Kind != Layout::Form::Scalar)
      refuse("unsupported-type", where(N),
             "the type of '" + Parameter.Name + "' is not modelled");
    declare(Parameter);
    store(Table.address(Parameter),
          ir::convert(Arguments[Place], asArithmetic(Parameter.Of->Scalar)),
          Parameter.Of->Scalar, N);
  }
  run(*Callee.Body);
  Expr Value = arrive(Form::Return, Mark, Entry);
  At.Calls.pop_back();
  At.LibraryCall = Outer;
  leaveScope(Declared);
  return Value;
}

Expr Evaluator::quiet(const Node &N) {
  const ir::Refusal Why =
      refusal("opaque-call", where(N), "'" + N.Text + "' has side effects");
  if (!At.Loops.empty())
    throw Why;
  QuietCall Made{
      Now.When, {}, static_cast<int>(Result.Units.size()), Why, N.Flag};
  for (const Node *Argument : N.Children) {
    Made.Arguments.push_back(run(*Argument));
    if (Table.depends(Made.Arguments.back()) & (OnRead | OnFold))
      throw Why;
  }
  Result.Quiet.push_back(std::move(Made));
  return Table.unknown(N.Type, Why);
}

void Evaluator::jump(const Node &N) {
  if ((N.Kind == Form::Break && At.Breakables == 0) ||
      (N.Kind == Form::Return && At.Calls.empty()))
    throw Departure{
        refusal("control-flow", N.Where, "this ends the time loop")};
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
