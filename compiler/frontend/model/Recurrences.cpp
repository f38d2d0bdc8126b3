#include "frontend/model/Recurrences.h"

#include "frontend/eval/Names.h"

#include <algorithm>

namespace stencilc::frontend {

using Form = Symbol::Form;

constexpr int MaxPeriod = 8;
constexpr int MaxPhases = 256;

/// `Values[Index]`.
static Expr chosen(Expr Index, const std::vector<Expr> &Values) {
  Expr Result = Values.back();
  for (int Place = Values.size() - 2; Place >= 0; --Place)
    Result = ir::select(ir::binary(Op::Equal, Index, ir::integer(Place)),
                        Values[Place], Result);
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

Recurrences::Recurrences(const Trace &Step, bool Repeats,
                         const Assumptions &Given, Symbols &Table,
                         std::optional<Advice> &AdviceOnRefusal)
    : Step(Step), Repeats(Repeats), Given(Given), Table(Table),
      AdviceOnRefusal(AdviceOnRefusal),
      Phaser([this](Expr E, Rewriter &) { return phaseOf(E); }) {
  // Which reads are invariant depends on which arrays are written, and those
  // are found through reads; so the first round takes all to be invariant.
  startResolving();
  findArrays();
  startResolving();
}

/// The trace follows as a scalar what is an element of the arrays at `Roots`.
void Recurrences::refuseAsElement(Expr Cell, const ExprSet &Roots) {
  Given.Arrays.insert(Roots.begin(), Roots.end());
  AdviceOnRefusal = Given;
  refuse("subscript", Step.Effects[0].Where,
         "'" + nameOf(Table, Cell) + "' is an element of an array");
}

void Recurrences::startResolving() {
  Guards.clear();
  Resolver.emplace([this](Expr E, Rewriter &) { return resolveNode(E); });
}

Expr Recurrences::nextOf(Expr Cell) const {
  const auto Found = Step.Next.find(Cell);
  return Repeats && Found != Step.Next.end() ? Found->second : Cell;
}

Expr Recurrences::resolveNode(Expr E) {
  if (!(Table.depends(E) & (OnCell | OnRead)))
    return E;
  if (E->Kind == Op::Lookup) {
    Expr Value = resolveRead(Resolver->inside(E));
    if (Step.Certain.contains(E))
      CertainHeld.insert(Value);
    return Value;
  }
  const Symbol *S = Table.symbol(E);
  if (!S)
    return nullptr;
  const auto Unified = [&](Expr Cell) {
    const auto Same = Given.Equal.find(Cell);
    if (Same == Given.Equal.end())
      return Cell;
    Guards.push_back(
        {ir::binary(Op::Equal, Cell, Same->second), "unequal-sizes"});
    return Same->second;
  };
  Expr Root = resolve(S->Root);
  if (Root == S->Root)
    return nextOf(E) == E ? Unified(E) : closedForm(E);
  // It lies behind a pointer that moves, so in each step it is another cell.
  return overPhases(Root, [&](Expr Base) {
    if (!Table.symbol(Base) || Table.symbol(Base)->Kind > Form::Cell ||
        Step.Next.contains(E))
      refuseAsElement(E, {S->Root});
    if (S->Kind == Form::Member)
      return Table.member(Base, S->Offset, S->Of);
    Expr Cell = Table.cell(Base, S->Offset, S->ValueType);
    if (Step.Next.contains(Cell))
      refuseAsElement(E, {S->Root, Base});
    return Cell;
  });
}

Expr Recurrences::closedForm(Expr Cell) {
  if (Expr Rotated = permutation(Cell))
    return Rotated;
  const Type T = Cell->ValueType;
  // Assigning one grid to another copies its sizes, which are equal already.
  if (Expr Other = nextOf(Cell);
      !isReal(T) && !Table.isPointer(Cell) && Table.symbol(Other, Form::Cell) &&
      nextOf(Other) == Other && resolve(Other) == Other) {
    Guards.push_back({ir::binary(Op::Equal, Cell, Other), "unequal-sizes"});
    return Other;
  }
  if (isReal(T) || !Resolving.insert(Cell).second)
    return Table.carried(Cell);
  Expander Expand(Table);
  const Polynomial Change = Expand.modular(nextOf(Cell)) - Polynomial::of(Cell);
  const bool IsSteady =
      Expand.Facts.empty() &&
      std::ranges::all_of(ir::nodesOf({Change.expr()}), [&](Expr Part) {
        return !Table.symbol(Part, Form::Cell) || nextOf(Part) == Part;
      });
  Expr Rate = IsSteady ? resolve(Change.expr()) : nullptr;
  Resolving.erase(Cell);
  if (Rate && !(Table.depends(Rate) & Varying)) {
    Expr Value = ir::binary(Op::Add, ir::convert(Cell, Type::I64),
                            ir::binary(Op::Multiply, Rate, ir::step()));
    return Expand.neverWraps(nextOf(Cell)) ? exactly(Value, T)
                                           : ir::convert(Value, T);
  }
  // Indices of one array need one clock, or their levels could not be related.
  for (const ExprSet &Apart : {fellowIndices(Cell), ExprSet{Cell}})
    if (Expr Periodic = orbit(Cell, Apart))
      return Periodic;
  return Table.carried(Cell);
}

/// Cells that only trade values, as in a swap.
Expr Recurrences::permutation(Expr Cell) {
  std::vector<Expr> Values = {Cell};
  for (Expr Next = nextOf(Cell); Next != Cell; Next = nextOf(Next)) {
    if (!Table.symbol(Next, Form::Cell) || Values.size() == MaxPeriod)
      return nullptr;
    Values.push_back(Next);
  }
  return agreed(Values) ? Values[0]
                        : chosen(modulo(ir::step(), Values.size()), Values);
}

/// Whether a changing integer's next value comes from cells alone.
bool Recurrences::isClosed(Expr Cell) {
  return !Table.isPointer(Cell) && isInteger(Cell->ValueType) &&
         nextOf(Cell) != Cell && Table.depends(nextOf(Cell)) == OnCell;
}

/// The closed integers that subscript an array which `Cell` does, and `Cell`.
ExprSet Recurrences::fellowIndices(Expr Cell) {
  std::vector<Expr> Addresses;
  for (const Effect &Each : Step.Effects)
    if (Each.Address)
      Addresses.push_back(Each.Address);
  for (Expr Part : ir::nodesOf(expressionsOf(Step)))
    if (Part->Kind == Op::Lookup)
      Addresses.push_back(Part->Operands[0]);
  std::map<Array, ExprSet> Indices;
  for (Expr Address : Addresses)
    for (Expr Part : ir::nodesOf({Address}))
      if (Table.symbol(Part, Form::Cell) && isClosed(Part))
        for (const Array &Each : arraysOf(Address))
          Indices[Each].insert(Part);
  ExprSet Fellows = {Cell};
  for (const auto &[Each, Cells] : Indices)
    if (Cells.contains(Cell))
      Fellows.insert(Cells.begin(), Cells.end());
  return Fellows;
}

/// Integers that are functions of each other alone and run round a short cycle,
/// such as `cur = 1 - cur`. The cycle is found by running from a guess, and a
/// guard checks that step 0 is on it. The guess is that the integers `Apart`,
/// which hold `Cell`, count up from 0 or 1 in the order of their declarations.
Expr Recurrences::orbit(Expr Cell, const ExprSet &Apart) {
  ExprSet Group = Apart;
  for (size_t Known = 0; Known != Group.size();) {
    Known = Group.size();
    for (const auto &[Other, Next] : Step.Next)
      for (Expr Part : ir::nodesOf({Next}))
        if (Table.symbol(Part, Form::Cell) && Group.contains(Other))
          Group.insert(Part);
  }
  if (!std::ranges::all_of(Group, [&](Expr Each) { return isClosed(Each); }))
    return nullptr;
  std::vector<Expr> Declared(Apart.begin(), Apart.end());
  std::ranges::stable_sort(Declared, {}, [&](Expr Each) {
    const Variable *Var = Table.variableOf(Each);
    const ir::Location Where = Var ? Var->Where : ir::Location();
    return std::tuple(Where.Line, Where.Column, Table.symbol(Each)->Offset);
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
    Expr Place = ir::integer(-1);
    std::vector<Expr> Values;
    for (const ExprMap &State : States) {
      std::vector<Expr> Tests;
      for (const auto &[Each, Value] : State)
        Tests.push_back(ir::binary(Op::Equal, Each, Value));
      Place = ir::select(allOf(Tests), ir::integer(Values.size()), Place);
      Values.push_back(State.at(Cell));
    }
    Guards.push_back(
        {ir::binary(Op::GreaterEqual, Place, ir::integer(0)), "rotation"});
    return chosen(modulo(ir::binary(Op::Add, Place, ir::step()), Values.size()),
                  Values);
  }
  return nullptr;
}

Expr Recurrences::resolveRead(Expr Read) {
  Expr Address = Read->Operands[0];
  if (Table.depends(withPhases(Address)) & Varying & ~OnPhase)
    return Read;
  const Type T = Table.reading(Read).ValueType;
  for (const Array &Each : arraysOf(Address))
    if ((T == Type::Pointer ? Swept : Written).contains(Each))
      return Read;
  return overPhases(Address, [&](Expr At) {
    const auto [Root, Offset] = Table.rooted(At);
    if (!Offset || !Table.symbol(Root) ||
        Table.symbol(Root)->Kind > Form::Cell || Given.Arrays.contains(Root))
      return Table.held(At, T);
    Expr Cell = Table.cell(Root, *Offset, T);
    if (Step.Next.contains(Cell))
      refuseAsElement(Cell, {Root});
    return Cell;
  });
}

Expr Recurrences::phaseOf(Expr E) {
  if (!(Table.depends(E) & OnStep))
    return E;
  if (ClockValues.contains(E))
    return ClockValues[E];
  const auto Found = E->Kind == Op::Convert ? std::nullopt : residueOf(E);
  if (!Found || Found->Modulus > MaxPeriod)
    return nullptr;
  const int64_t Period = Found->Modulus;
  Expander Expand(Table);
  const bool Wraps = !Found->MayBeNegative && !(Period & (Period - 1));
  const Polynomial Value =
      Wraps ? Expand.modular(Found->Dividend) : Expand.exact(Found->Dividend);
  const auto Rate = Value.coefficient(ir::step()).constant();
  const Polynomial Start = Value.with(ir::step(), 0) - Value.constantTerm();
  if (!Rate || depends(Table, Start) & Varying)
    return nullptr;
  if (Found->MayBeNegative)
    Expand.Facts.push_back(Value);
  Facts.insert(Facts.end(), Expand.Facts.begin(), Expand.Facts.end());
  const auto Reduce = [&](int64_t X) { return (X % Period + Period) % Period; };
  // Congruent values, such as t and -t modulo 2, tell the same time.
  Polynomial Congruent;
  for (const auto &[Term, Scale] : Value.Terms)
    if (!Term.empty())
      Congruent.add(Term, Reduce(Scale));
  const auto [Entry, IsNew] = ClockNumbers.insert(
      {{Congruent.expr(), Period}, static_cast<int>(Clocks.size())});
  if (IsNew) {
    Expr Initial = modulo(
        ir::binary(Op::Add, modulo(Start.expr(), Period), ir::integer(Period)),
        Period);
    Clocks.push_back({Period, Reduce(*Rate), Initial});
    if (phaseCount() > MaxPhases)
      refuse("limit", Step.Effects[0].Where,
             "the arrays rotate in too many ways");
  }
  std::vector<Expr> Values;
  Values.reserve(Period);
  for (int Phase = 0; Phase < Period; ++Phase)
    Values.push_back(
        ir::integer(Reduce(Phase + Value.constantTerm()), E->ValueType));
  return chosen(Table.phase(Entry->second), Values);
}

/// Applies `Each` to what a resolved value is in each phase, and chooses among
/// the results by Step.
Expr Recurrences::overPhases(Expr E, const std::function<Expr(Expr)> &Each) {
  E = withPhases(E);
  for (size_t Number = 0; Number < Clocks.size(); ++Number) {
    Expr Phase = Table.phase(Number);
    if (!contains(E, Phase))
      continue;
    const Clock Found = Clocks[Number];
    std::vector<Expr> Values;
    Values.reserve(Found.Period);
    for (int Value = 0; Value < Found.Period; ++Value)
      Values.push_back(
          overPhases(substitute(E, Phase, ir::integer(Value)), Each));
    Expr Turned =
        ir::binary(Op::Multiply, ir::integer(Found.Advance), ir::step());
    Expr Now = modulo(ir::binary(Op::Add, Found.Initial, Turned), Found.Period);
    ClockValues[Now] = Phase;
    return agreed(Values) ? Values[0] : chosen(Now, Values);
  }
  return Each(E);
}

/// Objects that trade places are taken to agree in all but their pointers.
/// If the values are one field of each, sorts them and guards their equality.
bool Recurrences::agreed(std::vector<Expr> &Values) {
  std::set<std::string> Fields;
  for (Expr Value : Values)
    Fields.insert(Table.symbol(Value, Form::Cell) && !Table.isPointer(Value)
                      ? pathOf(Table, Value).LastField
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

int Recurrences::phaseCount() const {
  int Count = 1;
  for (const Clock &Each : Clocks)
    Count *= Each.Period;
  return Count;
}

int Recurrences::nextPhase(int Phase) const {
  int Next = 0, Unit = 1;
  for (const Clock &Each : Clocks) {
    Next += (Phase / Unit + Each.Advance) % Each.Period * Unit;
    Unit *= Each.Period;
  }
  return Next;
}

Expr Recurrences::atPhase(Expr E, int Phase) {
  return Rewriter([&](Expr Part, Rewriter &) -> Expr {
    if (!(Table.depends(Part) & OnPhase))
      return Part;
    const Symbol *S = Table.symbol(Part);
    if (!S)
      return nullptr;
    int Unit = 1;
    for (int Number = 0; Number < S->Offset; ++Number)
      Unit *= Clocks[Number].Period;
    return ir::integer(Phase / Unit % Clocks[S->Offset].Period);
  })(E);
}

Expr Recurrences::initially(const std::vector<Expr> &Values) const {
  std::vector<Expr> Left = Values;
  for (const Clock &Each : Clocks) {
    std::vector<Expr> Fewer;
    for (auto First = Left.begin(); First != Left.end(); First += Each.Period)
      Fewer.push_back(chosen(Each.Initial, {First, First + Each.Period}));
    Left = Fewer;
  }
  return Left[0];
}

std::set<Recurrences::Array> Recurrences::arraysOf(Expr Address) {
  std::set<Array> Found;
  // A pointer that is merely subtracted, as in a size, is no root.
  const std::function<void(Expr, int)> Visit = [&](Expr E, int Depth) {
    const Symbol *Held = Table.symbol(E, Form::Held);
    if (Table.isPointer(E) && (Held || E->Kind == Op::Lookup))
      return Visit(Held ? Held->Root : E->Operands[0], Depth + 1);
    if (Table.isPointer(E))
      Found.insert({E, Depth});
    else if (E->Kind == Op::Select)
      Visit(E->Operands[1], Depth), Visit(E->Operands[2], Depth);
    else if (E->Kind == Op::Assuming)
      Visit(E->Operands[1], Depth);
    else if (E->Kind == Op::Add || E->Kind == Op::Subtract)
      for (size_t Side = 0; Side < (E->Kind == Op::Add ? 2 : 1); ++Side)
        Visit(E->Operands[Side], Depth);
  };
  Visit(Address, 0);
  return Found;
}

bool Recurrences::isWritten(Expr Address) {
  return std::ranges::any_of(arraysOf(Address), [&](const Array &Each) {
    return Written.contains(Each);
  });
}

bool Recurrences::isCertain(Expr Scalar) const {
  if (Step.Certain.contains(Scalar) || CertainHeld.contains(Scalar))
    return true;
  if (!Table.symbol(Scalar, Form::Cell))
    return !Table.symbol(Scalar, Form::Held);
  if (Table.variableOf(Scalar))
    return true;
  // If one member of an object exists, so do the others.
  const auto [Pointer, Offset] = Table.outermost(Scalar);
  const Layout *Object = pointeeOf(Table, Pointer);
  const auto IsMember = [&](Expr Cell) {
    const auto [Root, At] = Table.outermost(Cell);
    return Root == Pointer && Object && At >= 0 && At < Object->Size;
  };
  const Variable *Var = Table.variableOf(Pointer);
  return IsMember(Scalar) &&
         ((Var && Var->Spelling == "this") ||
          std::ranges::any_of(Step.Certain, IsMember) ||
          (Var && Var->IsReference &&
           std::ranges::any_of(Step.CertainInSweeps, IsMember)));
}

void Recurrences::findArrays() {
  std::vector<Expr> Roots = expressionsOf(Step);
  for (const auto &[Cell, Next] : Step.Next)
    Roots.push_back(Next);
  for (const Halt &Each : Step.Halts)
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
    if (Table.depends(Address) & OnCounters)
      Varied.merge(arraysOf(Address));
    Indexed.merge(arraysOf(Address));
  }
  Written = Stored;
  Swept = Varied;
}

std::optional<Assumptions> Recurrences::reclassifyScalars() {
  const size_t Known = Given.Arrays.size();
  for (Expr Cell : Step.Cells) {
    Expr Root = Table.symbol(Cell)->Root;
    const bool Changes = Step.changes(Cell);
    Expr Resolved = resolve(Root);
    for (const Array &Each : arraysOf(Resolved))
      if (Written.contains(Each) || (Changes && Indexed.contains(Each)) ||
          (Table.isPointer(Cell) && Swept.contains(Each)))
        Given.Arrays.insert(Root);
    if (Changes && Resolved != Root)
      Given.Arrays.insert(Root);
  }
  if (Given.Arrays.size() == Known)
    return std::nullopt;
  return Given;
}

} // namespace stencilc::frontend
