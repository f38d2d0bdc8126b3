#include "frontend/eval/SetUp.h"

#include <algorithm>
#include <utility>

namespace stencilc::frontend {

/// Whether an address has a subscript, an accessor or a pointer that advances.
static bool isOfElement(const Node &Address) {
  bool Moves = false;
  forEachNode(Address, [&](const Node &Part) {
    Moves |= Part.Kind == Node::Form::Call || Part.Kind == Node::Form::Assign ||
             (Part.Kind == Node::Form::Binary &&
              Part.Children[1]->Kind != Node::Form::Constant);
  });
  return Moves;
}

/// Whether the loop's own text stores integers to an array.
static bool fillsIntegers(const Node &Loop) {
  bool Fills = false;
  forEachNode(Loop, [&](const Node &Part) {
    Fills |= Part.Kind == Node::Form::Assign && isInteger(Part.Type) &&
             isOfElement(*Part.Children[0]);
  });
  return Fills;
}

class SetUpRunner {
public:
  explicit SetUpRunner(const ir::Location &Stop) : Stop(Stop) {}

  TrialValue run(const Node &N) {
    if (N.Where.Line == Stop.Line && N.Where.File == Stop.File &&
        !Calls.empty())
      Jump = Leaving::Stop;
    if (Jump != Leaving::No || ++Work > MaxWork)
      return {};
    const TrialValue Value = compute(N);
    return isReal(N.Type) ? TrialValue() : Value;
  }

  bool hasStopped() const { return Jump == Leaving::Stop; }

  SetUp State;

private:
  using Form = Node::Form;
  enum class Leaving { No, Continue, Break, Return, Stop };

  static constexpr int64_t MaxWork = 1'500'000;
  /// The nodes that one loop may run, and the calls that may be under way.
  static constexpr int64_t MaxLoopWork = 600'000;
  static constexpr size_t MaxCalls = 16;
  /// A larger constant in a variable is a size, which an input may replace.
  static constexpr int64_t LargestRadius = 16;
  static constexpr int64_t ObjectBytes = int64_t{1} << 36;

  TrialValue input(int64_t Number) {
    return {Number, ir::carried(Inputs++, Type::I64)};
  }

  /// Sizes differ, and are long enough to have two ends and a middle.
  TrialValue madeUp(Type T) {
    if (T == Type::Pointer)
      return {++Objects * ObjectBytes};
    return input(40 + 13 * (Inputs % 7));
  }

  int64_t addressOf(const Variable &Var) {
    int64_t &Known = Storage[&Var];
    Known = Known ? Known : madeUp(Type::Pointer).Number;
    if (!Var.IsTemporary)
      State.Addresses[SetUp::keyOf(Var)] = Known;
    return Known;
  }

  TrialValue load(int64_t Address, Type T) {
    if (isReal(T))
      return {};
    if (const auto Known = State.at(Address))
      return *Known;
    return State.Memory[Address] = madeUp(T);
  }

  TrialValue store(int64_t Address, TrialValue Value, Type T) {
    // A store that may not happen leaves a value that follows from no other.
    if (isInteger(T) && Filling == 0 &&
        ((!Value.Formula && Value.Number > LargestRadius) ||
         (Doubts > 0 && State.at(Address))))
      Value = input(Value.Number);
    if (!isReal(T))
      State.Memory[Address] = Value;
    return Value;
  }

  TrialValue declare(const Variable &Var, std::optional<TrialValue> Value) {
    Storage.erase(&Var);
    const int64_t Address = addressOf(Var);
    return Value ? store(Address, *Value, Var.TypeLayout->Scalar)
                 : TrialValue();
  }

  TrialValue assign(const Node &N) {
    const int64_t Address = Targets.emplace_back(run(*N.Children[0]).Number);
    const TrialValue Old =
        N.YieldsOldValue ? load(Address, N.Type) : TrialValue();
    TrialValue New = run(*N.Children[1]);
    Targets.pop_back();
    if (!hasStopped())
      New = store(Address, New, N.Type);
    return N.YieldsOldValue ? Old : New;
  }

  TrialValue binary(const Node &N) {
    const TrialValue A = run(*N.Children[0]), B = run(*N.Children[1]);
    if (isReal(N.Children[0]->Type))
      return isReal(N.Type) ? TrialValue() : input(0);
    return combine(N.Operator, A, B);
  }

  TrialValue combine(Op Operator, TrialValue A, TrialValue B) {
    const int64_t Number =
        ir::constantOf(
            ir::binary(Operator, ir::integer(A.Number), ir::integer(B.Number)))
            .value_or(0);
    if (!A.Formula && !B.Formula)
      return {Number};
    if (Operator != Op::Add && Operator != Op::Subtract &&
        Operator != Op::Multiply)
      return Filling ? TrialValue{Number, ir::carried(Inputs, Type::I64)}
                     : input(Number);
    return {Number,
            ir::binary(Operator, A.Formula ? A.Formula : ir::integer(A.Number),
                       B.Formula ? B.Formula : ir::integer(B.Number))};
  }

  TrialValue unary(const Node &N) {
    const TrialValue Value = run(*N.Children[0]);
    if (isReal(N.Children[0]->Type))
      return isReal(N.Type) ? TrialValue() : input(0);
    if (N.Operator == Op::Not)
      return combine(Op::Equal, Value, {});
    return combine(Op::Subtract, {N.Operator == Op::Negate ? 0 : -1}, Value);
  }

  /// Runs code that the program might not. Its jumps are not taken.
  TrialValue tentatively(const Node &N) {
    ++Doubts;
    const TrialValue Value = run(N);
    --Doubts;
    Jump = hasStopped() ? Jump : Leaving::No;
    return Value;
  }

  TrialValue branch(const Node &N) {
    const TrialValue Test = run(*N.Children[0]);
    if (Filling || !Test.Formula)
      return run(*N.Children[Test.Number ? 1 : 2]);
    const TrialValue Else = tentatively(*N.Children[2]);
    const TrialValue Then = tentatively(*N.Children[1]);
    if (!isInteger(N.Type))
      return Then.Number ? Then : Else;
    const bool Agree =
        Then.Number == Else.Number && Then.Formula == Else.Formula;
    return Agree ? Then : madeUp(N.Type);
  }

  /// Only a loop that fills a table of integers is run for more than one trip.
  void loop(const Node &N) {
    const auto [Entry, IsNew] = Fills.insert({&N, false});
    if (IsNew)
      Entry->second = fillsIntegers(N);
    if (!Entry->second || holdsStop(N)) {
      run(*N.Children[0]);
      tentatively(*N.Children[1]);
      return;
    }
    LoopEnd = Filling++ ? LoopEnd : std::min(Work + MaxLoopWork, MaxWork);
    for (bool Enters = N.TestsAfterBody;
         Work < LoopEnd &&
         (std::exchange(Enters, false) || run(*N.Children[0]).Number);) {
      run(*N.Children[1]);
      arrive(Leaving::Continue);
      if (Jump != Leaving::No)
        break;
      run(*N.Children[2]);
    }
    arrive(Leaving::Break);
    --Filling;
  }

  bool holdsStop(const Node &Loop) const {
    bool Holds = false;
    if (!Filling)
      forEachNode(Loop, [&](const Node &Part) {
        Holds |= Part.Where.Line == Stop.Line && Part.Where.File == Stop.File;
      });
    return Holds;
  }

  void arrive(Leaving Target) { Jump = Jump == Target ? Leaving::No : Jump; }

  /// A function that cannot be seen may read an input into what it is given.
  TrialValue skipCall(const Node &N, const std::vector<TrialValue> &Arguments) {
    for (size_t Index = 0; Index < Arguments.size(); ++Index)
      if (N.Children[Index]->Type == Type::Pointer &&
          State.at(Arguments[Index].Number).value_or(TrialValue()).Number <
              ObjectBytes)
        State.Memory.erase(Arguments[Index].Number);
    return madeUp(N.Type);
  }

  TrialValue call(const Node &N) {
    std::vector<TrialValue> Arguments;
    Arguments.reserve(N.Children.size());
    for (const Node *Child : N.Children)
      Arguments.push_back(run(*Child));
    if (hasStopped())
      return {};
    Function &Callee = *N.Callee;
    if (Callee.Define)
      std::exchange(Callee.Define, nullptr)(Callee);
    if (!Callee.Body || Callee.Parameters.size() != Arguments.size() ||
        Calls.size() == MaxCalls || std::ranges::count(Calls, &Callee))
      return skipCall(N, Arguments);
    for (size_t Index = 0; Index < Arguments.size(); ++Index)
      declare(*Callee.Parameters[Index], Arguments[Index]);
    Calls.push_back(&Callee);
    run(*Callee.Body);
    if (hasStopped() && !Arguments.empty())
      State.Addresses.insert({{"this", 0}, Storage[Callee.Parameters[0]]});
    Calls.pop_back();
    const bool HasResult = Jump == Leaving::Return;
    arrive(Leaving::Return);
    return HasResult ? Returned : madeUp(N.Type);
  }

  /// Copies, swaps or clears the first scalars of an object.
  TrialValue moveObject(const Node &N) {
    constexpr int64_t MostBytes = 1024;
    const int64_t To = run(*N.Children[0]).Number;
    const int64_t From = N.Children.size() > 1 ? run(*N.Children[1]).Number : 0;
    for (int64_t Byte = 0; Byte < std::min(N.TypeLayout->Size, MostBytes);
         ++Byte) {
      const auto Old = State.at(To + Byte), New = State.at(From + Byte);
      State.Memory.erase(To + Byte);
      if (From && New)
        State.Memory[To + Byte] = *New;
      if (N.Kind == Form::Swap && Old)
        State.Memory[From + Byte] = *Old;
    }
    return {To};
  }

  TrialValue inOrder(const std::vector<const Node *> &Code) {
    TrialValue Last;
    for (const Node *Each : Code)
      Last = run(*Each);
    return Last;
  }

  TrialValue compute(const Node &N) {
    switch (N.Kind) {
    case Form::Constant:
      return {ir::constantOf(N.Value).value_or(0)};
    case Form::Address:
      return {addressOf(*N.Var)};
    case Form::Load:
      if (const Variable *Var = N.Children[0]->Var;
          Var && Var->Constant && Var->Constant->Kind == Form::Constant)
        return run(*Var->Constant);
      return load(run(*N.Children[0]).Number, N.Type);
    case Form::Old:
      return load(Targets.back(), N.Type);
    case Form::Assign:
      return assign(N);
    case Form::Unary:
      return unary(N);
    case Form::Binary:
      return binary(N);
    case Form::Convert: {
      const TrialValue Value = run(*N.Children[0]);
      return isReal(N.Children[0]->Type) ? madeUp(N.Type) : Value;
    }
    case Form::Declare:
      return declare(*N.Var, N.Children.empty()
                                 ? std::nullopt
                                 : std::optional(run(*N.Children[0])));
    case Form::Call:
      return call(N);
    case Form::Copy:
    case Form::Swap:
      return moveObject(N);
    case Form::If:
      return branch(N);
    case Form::Loop:
      loop(N);
      return {};
    case Form::Break:
    case Form::Continue:
      Jump = N.Kind == Form::Break ? Leaving::Break : Leaving::Continue;
      return {};
    case Form::Return:
      Returned = inOrder(N.Children);
      Jump = hasStopped() ? Jump : Leaving::Return;
      return {};
    case Form::Breakable:
      inOrder(N.Children);
      arrive(Leaving::Break);
      return {};
    case Form::Member:
    case Form::Sequence:
    case Form::Block:
    case Form::OpenMP:
      return inOrder(N.Children);
    case Form::Math:
      if (const TrialValue Value = inOrder(N.Children);
          Filling && isInteger(N.Type) && N.Name.ends_with("abs"))
        return {std::abs(Value.Number), Value.Formula};
      return madeUp(N.Type);
    default:
      inOrder(N.InnerBlocks);
      return madeUp(N.Type);
    }
  }

  const ir::Location &Stop;
  Leaving Jump = Leaving::No;
  TrialValue Returned;
  std::map<const Variable *, int64_t> Storage;
  std::map<const Node *, bool> Fills;
  std::vector<int64_t> Targets;
  std::vector<const Function *> Calls;
  int Filling = 0; ///< The loops under way that are run in full.
  int Doubts = 0;  ///< The calls of `tentatively` under way.
  int Inputs = 0;
  int64_t Objects = 0, Work = 0, LoopEnd = 0;
};

std::optional<SetUp> SetUp::run(const std::vector<const Node *> &Programs,
                                const ir::Location &Stop) {
  for (const Node *Program : Programs) {
    SetUpRunner Runner(Stop);
    Runner.run(*Program);
    if (Runner.hasStopped())
      return std::move(Runner.State);
  }
  return std::nullopt;
}

SetUp::VariableKey SetUp::keyOf(const Variable &Var) {
  return {Var.Name,
          Var.GlobalName.empty() && Var.Name != "this" ? Var.Where.Line : 0};
}

std::optional<TrialValue> SetUp::at(int64_t Address) const {
  const auto Entry = Memory.find(Address);
  return Entry == Memory.end() ? std::nullopt : std::optional(Entry->second);
}

std::optional<TrialValue> SetUp::valueOf(Expr Symbol,
                                         SymbolTable &Symbols) const {
  using Form = Symbol::Form;
  const frontend::Symbol &S = *Symbols.symbol(Symbol);
  if (S.Kind == Form::Address) {
    const auto Entry = Addresses.find(keyOf(*S.Var));
    if (Entry == Addresses.end())
      return std::nullopt;
    return TrialValue{Entry->second};
  }
  const auto Root =
      S.Kind <= Form::InvariantLoad ? numberOf(S.Root, Symbols) : std::nullopt;
  if (!Root)
    return std::nullopt;
  return S.Kind == Form::Member ? TrialValue{*Root + S.Offset}
                                : at(*Root + S.Offset);
}

std::optional<int64_t> SetUp::numberOf(Expr E, SymbolTable &Symbols) const {
  return ir::constantOf(Rewriter([&](Expr Part, Rewriter &Self) -> Expr {
    if (Part->Kind == Op::Assuming)
      return Self(Part->Operands[1]);
    if (!Symbols.symbol(Part) || isReal(Part->ValueType))
      return nullptr;
    const auto Value = valueOf(Part, Symbols);
    return Value ? ir::integer(Value->Number, Part->ValueType) : Part;
  })(E));
}

} // namespace stencilc::frontend
