#include "frontend/model/Recurrences.h"

#include "frontend/eval/Names.h"

#include <algorithm>

namespace stencilc::frontend {

using Form = Symbol::Form;

constexpr int MaxPeriod = 8;
constexpr int MaxStates = 256;

/// `Values[Index]`.
static Expr selectAmong(Expr Index, const std::vector<Expr> &Values) {
  Expr Result = Values.back();
  for (int Number = Values.size() - 2; Number >= 0; --Number)
    Result = ir::select(ir::binary(Op::Equal, Index, ir::integer(Number)),
                        Values[Number], Result);
  return Result;
}

static Expr modulo(Expr Value, int64_t Modulus) {
  return ir::binary(Op::Remainder, Value, ir::integer(Modulus));
}

std::vector<Expr> expressionsOf(const Trace &Step) {
  std::vector<Expr> Roots;
  for (const Effect &Each : Step.Effects) {
    Roots.insert(Roots.end(), {Each.Address, Each.Value});
    Roots.insert(Roots.end(), Each.When.begin(), Each.When.end());
    for (const int Loop : Each.Loops) {
      const Sweep &Range = Step.Sweeps[Loop];
      Roots.insert(Roots.end(), {Range.Lo, Range.Hi, Range.Stride});
    }
  }
  std::erase(Roots, nullptr);
  return Roots;
}

std::vector<Expr> accessedAddresses(const Trace &Step) {
  std::vector<Expr> Addresses;
  for (const Effect &Each : Step.Effects)
    if (Each.Address)
      Addresses.push_back(Each.Address);
  for (Expr Part : ir::nodesOf(expressionsOf(Step)))
    if (Part->Kind == Op::Lookup)
      Addresses.push_back(Part->Operands[0]);
  return Addresses;
}

Recurrences::Recurrences(const Trace &Step, bool Repeats,
                         const Assumptions &Assumed, SymbolTable &Symbols,
                         std::optional<Advice> &AdviceOnRefusal)
    : Step(Step), Repeats(Repeats), Assumed(Assumed), Symbols(Symbols),
      AdviceOnRefusal(AdviceOnRefusal),
      PeriodicRewriter(
          [this](Expr E, Rewriter &) { return periodicSymbolOf(E); }) {
  // Which reads are invariant depends on which arrays are written, and those
  // are found through reads; so the first round takes all to be invariant.
  startResolving();
  findArrays();
  startResolving();
}

/// The trace follows as a scalar what is an element of the arrays at `Roots`.
void Recurrences::refuseAsElement(Expr Scalar, const ExprSet &Roots) {
  Assumed.Arrays.insert(Roots.begin(), Roots.end());
  AdviceOnRefusal = Assumed;
  refuse(Obstacle::Subscript, Step.Effects[0].Where,
         "'" + nameOf(Symbols, Scalar) +
             "' is used both as a scalar and as an element of an array");
}

void Recurrences::startResolving() {
  Guards.clear();
  Resolver.emplace([this](Expr E, Rewriter &) { return resolveNode(E); });
}

Expr Recurrences::nextOf(Expr Scalar) const {
  const auto Entry = Step.Next.find(Scalar);
  return Repeats && Entry != Step.Next.end() ? Entry->second : Scalar;
}

Expr Recurrences::resolveNode(Expr E) {
  if (!(Symbols.depends(E) & (OnScalar | OnRead)))
    return E;
  if (E->Kind == Op::Lookup) {
    Expr Value = resolveRead(Resolver->inside(E));
    if (Step.Certain.contains(E))
      CertainLoads.insert(Value);
    return Value;
  }
  const Symbol *S = Symbols.symbol(E);
  if (!S)
    return nullptr;
  const auto Unified = [&](Expr Scalar) {
    const auto Same = Assumed.Equal.find(Scalar);
    if (Same == Assumed.Equal.end())
      return Scalar;
    Guards.push_back(
        {Same->second->Kind == Op::Exactly
             ? ir::binary(Op::Equal, ir::convert(Scalar, Type::I64),
                          Same->second->Operands[0])
             : ir::binary(Op::Equal, Scalar, Same->second),
         "unequal-sizes"});
    return Same->second;
  };
  Expr Root = resolve(S->Root);
  if (Root == S->Root)
    return Unified(nextOf(E) == E ? E : closedForm(E));
  // It lies behind a pointer that changes, so it is another scalar in each
  // state.
  return Unified(overStates(Root, [&](Expr Base) {
    if (!Symbols.symbol(Base) || Symbols.symbol(Base)->Kind > Form::Scalar ||
        Step.Next.contains(E))
      refuseAsElement(E, {S->Root});
    if (S->Kind == Form::Member)
      return Symbols.member(Base, S->Offset, S->TypeLayout);
    Expr Scalar = Symbols.scalar(Base, S->Offset, S->ValueType);
    if (Step.Next.contains(Scalar))
      refuseAsElement(E, {S->Root, Base});
    return Scalar;
  }));
}

Expr Recurrences::closedForm(Expr Scalar) {
  if (Expr Rotated = permutation(Scalar))
    return Rotated;
  const Type T = Scalar->ValueType;
  // Assigning one grid object to another copies its sizes. Those are usually
  // equal already, and a guard checks that.
  if (Expr Other = nextOf(Scalar); !isReal(T) && !Symbols.isPointer(Scalar) &&
                                   Symbols.symbol(Other, Form::Scalar) &&
                                   nextOf(Other) == Other &&
                                   resolve(Other) == Other) {
    Guards.push_back({ir::binary(Op::Equal, Scalar, Other), "unequal-sizes"});
    return Other;
  }
  if (isReal(T) || !Resolving.insert(Scalar).second)
    return Symbols.carried(Scalar);
  Expander Expand(Symbols);
  const Polynomial Change =
      Expand.modular(nextOf(Scalar)) - Polynomial::of(Scalar);
  const bool IsSteady =
      Expand.Checks.empty() &&
      std::ranges::all_of(ir::nodesOf({Change.expr()}), [&](Expr Part) {
        return !Symbols.symbol(Part, Form::Scalar) || nextOf(Part) == Part;
      });
  Expr Rate = IsSteady ? resolve(Change.expr()) : nullptr;
  Resolving.erase(Scalar);
  if (Rate && !(Symbols.depends(Rate) & Varying)) {
    Expr Value = ir::binary(Op::Add, ir::convert(Scalar, Type::I64),
                            ir::binary(Op::Multiply, Rate, ir::step()));
    return Expand.neverWraps(nextOf(Scalar)) ? exactly(Value, T)
                                             : ir::convert(Value, T);
  }
  // The indices into one array must share one periodic variable, or the time
  // levels that they select could not be related.
  for (const ExprSet &Apart : {indicesOfSameArray(Scalar), ExprSet{Scalar}})
    if (Expr Periodic = orbit(Scalar, Apart))
      return Periodic;
  return Symbols.carried(Scalar);
}

/// The closed form of a scalar in a cycle of scalars that only trade values, as
/// in a swap; or null.
Expr Recurrences::permutation(Expr Scalar) {
  std::vector<Expr> Values = {Scalar};
  for (Expr Next = nextOf(Scalar); Next != Scalar; Next = nextOf(Next)) {
    if (!Symbols.symbol(Next, Form::Scalar) || Values.size() == MaxPeriod)
      return nullptr;
    Values.push_back(Next);
  }
  return unifyFields(Values)
             ? Values[0]
             : selectAmong(modulo(ir::step(), Values.size()), Values);
}

/// Whether it is an integer that changes, and whose next value depends only on
/// scalars.
bool Recurrences::isClosed(Expr Scalar) {
  return !Symbols.isPointer(Scalar) && isInteger(Scalar->ValueType) &&
         nextOf(Scalar) != Scalar &&
         Symbols.depends(nextOf(Scalar)) == OnScalar;
}

/// `Scalar`, and the other such integers that subscript the same arrays.
ExprSet Recurrences::indicesOfSameArray(Expr Scalar) {
  const std::vector<Expr> Addresses = accessedAddresses(Step);
  std::map<Array, ExprSet> Indices;
  for (Expr Address : Addresses)
    for (Expr Part : ir::nodesOf({Address}))
      if (Symbols.symbol(Part, Form::Scalar) && isClosed(Part))
        for (const Array &Each : arraysOf(Address))
          Indices[Each].insert(Part);
  ExprSet Related = {Scalar};
  for (const auto &[Each, Scalars] : Indices)
    if (Scalars.contains(Scalar))
      Related.insert(Scalars.begin(), Scalars.end());
  return Related;
}

/// The closed form of an integer that runs round a short cycle, as with `cur =
/// 1 - cur`; or null. The cycle is found by iterating from a guessed start, and
/// a guard checks that step 0 lies on it. The guess is that the integers
/// `Apart`, which include `Scalar`, count up from 0 or 1 in the order of their
/// declarations.
Expr Recurrences::orbit(Expr Scalar, const ExprSet &Apart) {
  ExprSet Group = Apart;
  for (size_t Known = 0; Known != Group.size();) {
    Known = Group.size();
    for (const auto &[Other, Next] : Step.Next)
      for (Expr Part : ir::nodesOf({Next}))
        if (Symbols.symbol(Part, Form::Scalar) && Group.contains(Other))
          Group.insert(Part);
  }
  if (!std::ranges::all_of(Group, [&](Expr Each) { return isClosed(Each); }))
    return nullptr;
  std::vector<Expr> Declared(Apart.begin(), Apart.end());
  std::ranges::stable_sort(Declared, {}, [&](Expr Each) {
    const Variable *Var = Symbols.variableOf(Each);
    const ir::Location Where = Var ? Var->Where : ir::Location();
    return std::tuple(Where.Line, Where.Column, Symbols.symbol(Each)->Offset);
  });
  for (const int Start : {0, 1}) {
    std::vector<ExprMap> States(1);
    for (Expr Each : Group)
      States[0][Each] = ir::integer(Start, Each->ValueType);
    for (int Value = Start; Expr Each : Declared)
      States[0][Each] = ir::integer(Value++, Each->ValueType);
    while (States.size() < size_t(2) * MaxPeriod &&
           std::ranges::count(States, States.back()) == 1) {
      Rewriter Advance(States.back());
      for (auto &[Each, Value] : States.emplace_back(ExprMap(States.back())))
        Value = Advance(nextOf(Each));
    }
    States.erase(States.begin(), std::ranges::find(States, States.back()) + 1);
    if (States.size() < 2 || States.size() > MaxPeriod)
      continue;
    Expr Position = ir::integer(-1);
    std::vector<Expr> Values;
    for (const ExprMap &State : States) {
      std::vector<Expr> Tests;
      for (const auto &[Each, Value] : State)
        Tests.push_back(ir::binary(Op::Equal, Each, Value));
      Position = ir::select(allOf(Tests), ir::integer(Values.size()), Position);
      Values.push_back(State.at(Scalar));
    }
    Guards.push_back(
        {ir::binary(Op::GreaterEqual, Position, ir::integer(0)), "rotation"});
    return selectAmong(
        modulo(ir::binary(Op::Add, Position, ir::step()), Values.size()),
        Values);
  }
  return nullptr;
}

Expr Recurrences::resolveRead(Expr Read) {
  Expr Address = Read->Operands[0];
  if (Symbols.depends(withPeriodicSymbols(Address)) & Varying & ~OnPeriodic)
    return Read;
  const Type T = Symbols.readInfo(Read).ValueType;
  for (const Array &Each : arraysOf(Address))
    if ((T == Type::Pointer ? Swept : Written).contains(Each))
      return Read;
  return overStates(Address, [&](Expr At) {
    const auto [Root, Offset] = Symbols.rooted(At);
    if (!Offset || !Symbols.symbol(Root) ||
        Symbols.symbol(Root)->Kind > Form::Scalar ||
        Assumed.Arrays.contains(Root))
      return Symbols.invariantLoad(At, T);
    Expr Scalar = Symbols.scalar(Root, *Offset, T);
    if (Step.Next.contains(Scalar))
      refuseAsElement(Scalar, {Root});
    return Scalar;
  });
}

Expr Recurrences::periodicSymbolOf(Expr E) {
  if (!(Symbols.depends(E) & OnStep))
    return E;
  if (InductionSymbols.contains(E))
    return InductionSymbols[E];
  const auto Remainder = E->Kind == Op::Convert ? std::nullopt : residueOf(E);
  if (!Remainder || Remainder->Modulus > MaxPeriod)
    return nullptr;
  const int64_t Period = Remainder->Modulus;
  Expander Expand(Symbols);
  const bool Wraps = !Remainder->MayBeNegative && !(Period & (Period - 1));
  const Polynomial Value = Wraps ? Expand.modular(Remainder->Dividend)
                                 : Expand.exact(Remainder->Dividend);
  const auto Rate = Value.coefficient(ir::step()).constant();
  const Polynomial Start = Value.with(ir::step(), 0) - Value.constantTerm();
  if (!Rate || depends(Symbols, Start) & Varying)
    return nullptr;
  if (Remainder->MayBeNegative)
    Expand.Checks.push_back(Value);
  Checks.insert(Checks.end(), Expand.Checks.begin(), Expand.Checks.end());
  const auto Reduce = [&](int64_t X) { return (X % Period + Period) % Period; };
  // Congruent values, such as t and -t modulo 2, share one variable.
  Polynomial Congruent;
  for (const auto &[Term, Scale] : Value.Terms)
    if (!Term.empty())
      Congruent.add(Term, Reduce(Scale));
  const auto [Entry, IsNew] = InductionNumbers.insert(
      {{Congruent.expr(), Period}, static_cast<int>(Inductions.size())});
  if (IsNew) {
    Expr Initial = modulo(
        ir::binary(Op::Add, modulo(Start.expr(), Period), ir::integer(Period)),
        Period);
    Inductions.push_back({Period, Reduce(*Rate), Initial});
    if (stateCount() > MaxStates)
      refuse(Obstacle::LongRotation, Step.Effects[0].Where,
             "the arrays take more than " + std::to_string(MaxStates) +
                 " steps to return to their first roles");
  }
  std::vector<Expr> Values;
  Values.reserve(Period);
  for (int State = 0; State < Period; ++State)
    Values.push_back(
        ir::integer(Reduce(State + Value.constantTerm()), E->ValueType));
  return selectAmong(Symbols.periodic(Entry->second), Values);
}

/// Applies `Each` to what a resolved value is in each state, and selects among
/// the results by Step.
Expr Recurrences::overStates(Expr E, const std::function<Expr(Expr)> &Each) {
  E = withPeriodicSymbols(E);
  for (size_t Number = 0; Number < Inductions.size(); ++Number) {
    Expr Periodic = Symbols.periodic(Number);
    if (!contains(E, Periodic))
      continue;
    const PeriodicInduction Induction = Inductions[Number];
    std::vector<Expr> Values;
    Values.reserve(Induction.Period);
    for (int Value = 0; Value < Induction.Period; ++Value)
      Values.push_back(
          overStates(substitute(E, Periodic, ir::integer(Value)), Each));
    Expr Turned =
        ir::binary(Op::Multiply, ir::integer(Induction.Advance), ir::step());
    Expr Now = modulo(ir::binary(Op::Add, Induction.Initial, Turned),
                      Induction.Period);
    InductionSymbols[Now] = Periodic;
    return unifyFields(Values) ? Values[0] : selectAmong(Now, Values);
  }
  return Each(E);
}

/// Grid objects that are swapped are assumed to be equal in all but their
/// pointers. If the values are the same field of each, sorts them, guards their
/// equality and returns true.
bool Recurrences::unifyFields(std::vector<Expr> &Values) {
  std::set<std::string> Fields;
  for (Expr Value : Values)
    Fields.insert(Symbols.symbol(Value, Form::Scalar) &&
                          !Symbols.isPointer(Value)
                      ? pathOf(Symbols, Value).LastField
                      : "");
  if (Fields.size() != 1 || Fields.contains(""))
    return false;
  std::ranges::sort(Values, ir::ById());
  for (Expr Value : Values)
    if (Value != Values[0])
      Guards.push_back(
          {ir::binary(Op::Equal, Value, Values[0]), "unequal-sizes"});
  return true;
}

int Recurrences::stateCount() const {
  int Count = 1;
  for (const PeriodicInduction &Each : Inductions)
    Count *= Each.Period;
  return Count;
}

int Recurrences::nextState(int State) const {
  int Next = 0, Radix = 1;
  for (const PeriodicInduction &Each : Inductions) {
    Next += (State / Radix + Each.Advance) % Each.Period * Radix;
    Radix *= Each.Period;
  }
  return Next;
}

Expr Recurrences::inState(Expr E, int State) {
  return Rewriter([&](Expr Part, Rewriter &) -> Expr {
    if (!(Symbols.depends(Part) & OnPeriodic))
      return Part;
    const Symbol *S = Symbols.symbol(Part);
    if (!S)
      return nullptr;
    int Radix = 1;
    for (int Number = 0; Number < S->Offset; ++Number)
      Radix *= Inductions[Number].Period;
    return ir::integer(State / Radix % Inductions[S->Offset].Period);
  })(E);
}

Expr Recurrences::initially(const std::vector<Expr> &Values) const {
  std::vector<Expr> Left = Values;
  for (const PeriodicInduction &Each : Inductions) {
    std::vector<Expr> Fewer;
    for (auto First = Left.begin(); First != Left.end(); First += Each.Period)
      Fewer.push_back(selectAmong(Each.Initial, {First, First + Each.Period}));
    Left = Fewer;
  }
  return Left[0];
}

std::set<Recurrences::Array> Recurrences::arraysOf(Expr Address) {
  std::set<Array> Arrays;
  // A pointer that is subtracted, as in `end - begin`, is no root of the
  // address.
  const std::function<void(Expr, int)> Visit = [&](Expr E, int Depth) {
    const Symbol *Load = Symbols.symbol(E, Form::InvariantLoad);
    if (Symbols.isPointer(E) && (Load || E->Kind == Op::Lookup))
      return Visit(Load ? Load->Root : E->Operands[0], Depth + 1);
    if (Symbols.isPointer(E))
      Arrays.insert({E, Depth});
    else if (E->Kind == Op::Select)
      Visit(E->Operands[1], Depth), Visit(E->Operands[2], Depth);
    else if (E->Kind == Op::Assuming)
      Visit(E->Operands[1], Depth);
    else if (E->Kind == Op::Add || E->Kind == Op::Subtract)
      for (size_t Side = 0; Side < (E->Kind == Op::Add ? 2 : 1); ++Side)
        Visit(E->Operands[Side], Depth);
  };
  Visit(Address, 0);
  return Arrays;
}

bool Recurrences::isWritten(Expr Address) {
  return std::ranges::any_of(arraysOf(Address), [&](const Array &Each) {
    return Written.contains(Each);
  });
}

bool Recurrences::isCertain(Expr Scalar) const {
  if (Step.Certain.contains(Scalar) || CertainLoads.contains(Scalar))
    return true;
  if (!Symbols.symbol(Scalar, Form::Scalar))
    return !Symbols.symbol(Scalar, Form::InvariantLoad);
  if (Symbols.variableOf(Scalar))
    return true;
  // If one member of an object exists, so do the others.
  const auto [Pointer, Offset] = Symbols.outermost(Scalar);
  const Layout *Object = pointeeOf(Symbols, Pointer);
  const auto IsMember = [&](Expr Other) {
    const auto [Root, At] = Symbols.outermost(Other);
    return Root == Pointer && Object && At >= 0 && At < Object->Size;
  };
  const Variable *Var = Symbols.variableOf(Pointer);
  return IsMember(Scalar) &&
         ((Var && Var->Spelling == "this") ||
          std::ranges::any_of(Step.Certain, IsMember) ||
          (Var && Var->IsReference &&
           std::ranges::any_of(Step.CertainInSweeps, IsMember)));
}

void Recurrences::findArrays() {
  std::vector<Expr> Roots = expressionsOf(Step);
  for (const auto &[Scalar, Next] : Step.Next)
    Roots.push_back(Next);
  for (const SideExit &Each : Step.SideExits)
    Roots.insert(Roots.end(), Each.When.begin(), Each.When.end());
  Roots.push_back(Step.Continues);
  std::set<Array> Stored, Varied;
  for (const Effect &Each : Step.Effects)
    if (Each.Address)
      Stored.merge(arraysOf(resolve(Each.Address)));
  for (Expr Part : ir::nodesOf(Roots)) {
    if (Part->Kind != Op::Lookup)
      continue;
    Expr Address = resolve(Part->Operands[0]);
    if (Symbols.depends(Address) & OnCounters)
      Varied.merge(arraysOf(Address));
    Indexed.merge(arraysOf(Address));
  }
  Written = Stored;
  Swept = Varied;
}

std::optional<Assumptions> Recurrences::reclassifyScalars() {
  const size_t Known = Assumed.Arrays.size();
  for (Expr Scalar : Step.Scalars) {
    Expr Root = Symbols.symbol(Scalar)->Root;
    const bool Changes = Step.changes(Scalar);
    Expr Resolved = resolve(Root);
    for (const Array &Each : arraysOf(Resolved))
      if (Written.contains(Each) || (Changes && Indexed.contains(Each)) ||
          (Symbols.isPointer(Scalar) && Swept.contains(Each)))
        Assumed.Arrays.insert(Root);
    if (Changes && Resolved != Root)
      Assumed.Arrays.insert(Root);
  }
  if (Assumed.Arrays.size() == Known)
    return std::nullopt;
  return Assumed;
}

} // namespace stencilc::frontend
