#include "frontend/eval/Symbols.h"

#include "frontend/eval/Budget.h"
#include "ir/Affine.h"

#include <algorithm>

namespace stencilc::frontend {

using Form = Symbol::Form;

Expr SymbolTable::intern(const Symbol &S) {
  Expr &Known = Interned[{S.Kind, S.ValueType, S.Var, S.Root, S.Offset,
                          S.Origin, S.Why.Cause}];
  if (!Known) {
    Known = ir::parameter(All.size(), asArithmetic(S.ValueType));
    All.push_back(S);
  }
  return Known;
}

Expr SymbolTable::address(const Variable &Var) {
  return intern(
      {Form::Address, Type::Pointer, &Var, nullptr, 0, Var.TypeLayout});
}

Expr SymbolTable::member(Expr Root, int64_t Offset, const Layout *TypeLayout) {
  return intern(
      {Form::Member, Type::Pointer, nullptr, Root, Offset, TypeLayout});
}

Expr SymbolTable::scalar(Expr Root, int64_t Offset, Type T) {
  return intern({Form::Scalar, T, nullptr, Root, Offset});
}

Expr SymbolTable::invariantLoad(Expr Address, Type T) {
  return intern({Form::InvariantLoad, T, nullptr, Address});
}

Expr SymbolTable::counter(int Depth) {
  return intern({Form::Counter, Type::I64, nullptr, nullptr, Depth});
}

Expr SymbolTable::previous(Expr Scalar, int Depth) {
  return intern(
      {Form::Previous, symbol(Scalar)->ValueType, nullptr, Scalar, Depth});
}

Expr SymbolTable::carried(Expr Scalar) {
  return intern({Form::Carried, symbol(Scalar)->ValueType, nullptr, Scalar});
}

Expr SymbolTable::periodic(int Number) {
  return intern({Form::Periodic, Type::I64, nullptr, nullptr, Number});
}

Expr SymbolTable::input(const Node &Call, int64_t Serial) {
  return intern(
      {Form::Input, Call.Type, nullptr, nullptr, Serial, nullptr, {}, &Call});
}

Expr SymbolTable::unknown(Type T, const ir::RejectReason &Why,
                          const Node *Origin, Expr Target, int64_t Serial) {
  return intern(
      {Form::Unknown, T, nullptr, Target, Serial, nullptr, Why, Origin});
}

Expr SymbolTable::read(Expr Address, const ReadInfo &Info) {
  Expr &Known = Reads[{Address, Info.EffectsBefore, Info.Loop, Info.ValueType}];
  if (!Known) {
    Known = ir::lookup(ReadInfos.size(), Address, asArithmetic(Info.ValueType));
    ReadInfos.push_back(Info);
  }
  return Known;
}

const Variable &SymbolTable::newVariable(const std::string &Name) {
  static const Layout Unknown;
  Variable &New = NewVariables.emplace_back();
  New.Name = Name;
  New.TypeLayout = &Unknown;
  New.IsTemporary = true;
  return New;
}

Expr SymbolTable::workArray(const std::string &Name) {
  Expr Root = address(newVariable(Name));
  WorkArrays.emplace(Root, WorkArrays.size() + 1);
  return Root;
}

int SymbolTable::workArrayOf(Expr Root) const {
  const auto Entry = WorkArrays.find(Root);
  return Entry == WorkArrays.end() ? 0 : Entry->second;
}

const Symbol *SymbolTable::symbol(Expr E, std::optional<Form> Kind) const {
  if (E->Kind != Op::Parameter || (Kind && All[E->Number].Kind != Kind))
    return nullptr;
  return &All[E->Number];
}

bool SymbolTable::isPointer(Expr E) const {
  if (E->Kind == Op::Lookup)
    return readInfo(E).ValueType == Type::Pointer;
  return symbol(E) && symbol(E)->ValueType == Type::Pointer;
}

unsigned SymbolTable::depends(Expr E) {
  if (const auto Known = Dependence.find(E); Known != Dependence.end())
    return Known->second;
  unsigned Bits =
      (E->Kind == Op::Step ? OnStep : 0U) |
      (E->Kind == Op::Lookup || E->Kind == Op::Local ? OnRead : 0U) |
      (reductionIdOf(E) ? OnReduction : 0U);
  for (Expr Operand : E->Operands)
    Bits |= depends(Operand);
  if (const Symbol *S = symbol(E)) {
    static const std::map<Form, unsigned> OfKind = {
        {Form::Address, 0},
        {Form::Scalar, OnScalar},
        {Form::InvariantLoad, OnInvariantLoad},
        {Form::Previous, OnPrevious},
        {Form::Carried, OnCarried},
        {Form::Input, OnCarried},
        {Form::Periodic, OnPeriodic},
        {Form::Unknown, OnUnknown}};
    Bits = S->Kind == Form::Counter  ? OnCounter0 << S->Offset
           : S->Kind == Form::Member ? depends(S->Root)
                                     : OfKind.at(S->Kind);
  }
  return Dependence[E] = Bits;
}

Expr SymbolTable::baseOf(Expr Address) const {
  Expr Root = rooted(Address).Root;
  return Root && Root->Kind == Op::Lookup ? baseOf(Root->Operands[0]) : Root;
}

RootedAddress SymbolTable::rooted(Expr Address) const {
  const ir::Affine Sum = ir::toAffine(Address);
  BudgetScope::charge(2 * Sum.Terms.size());
  RootedAddress Rooted;
  for (const auto &[Term, Scale] : Sum.Terms)
    if (Scale == 1 && isPointer(Term))
      Rooted.Root = Term;
  if (Rooted.Root && Sum.Terms.size() == 1)
    Rooted.Offset = Sum.Constant;
  return Rooted;
}

std::pair<Expr, int64_t> SymbolTable::outermost(Expr E) const {
  int64_t Offset = 0;
  for (const Symbol *S = symbol(E, Form::Scalar) ? symbol(E)
                                                 : symbol(E, Form::Member);
       S; S = symbol(E, Form::Member)) {
    Offset += S->Offset;
    E = S->Root;
  }
  return {E, Offset};
}

const Variable *SymbolTable::variableOf(Expr E) const {
  const Symbol *Root = symbol(outermost(E).first, Form::Address);
  return Root ? Root->Var : nullptr;
}

void SymbolTable::requireKnown(Expr E) {
  if (depends(E) & OnUnknown)
    for (Expr N : ir::nodesOf({E}))
      if (const Symbol *S = symbol(N, Form::Unknown))
        refuse(S->Why);
}

Expr exactly(Expr Value, Type T) {
  if (T == Type::I64 || ir::constantOf(Value))
    return ir::convert(Value, T);
  return ir::operation(Op::Exactly, {Value}, T);
}

Expr assuming(Expr Check, Expr Value) {
  if (ir::constantOf(Check).value_or(-1) >= 0)
    return Value;
  return ir::operation(Op::Assuming, {Check, Value}, Value->ValueType);
}

Expr reductionResult(int Id, Expr Initial) {
  return ir::operation(Op::ReductionResult, {ir::integer(Id), Initial},
                       Initial->ValueType);
}

std::optional<int> reductionIdOf(Expr E) {
  if (E->Kind != Op::ReductionResult)
    return std::nullopt;
  return E->Operands[0]->Number;
}

bool isCallLike(Expr E) {
  return E->Kind == Op::Call || E->Kind == Op::After || E->Kind == Op::Final ||
         E->Kind == Op::Exactly || E->Kind == Op::Assuming ||
         E->Kind == Op::ReductionResult;
}

bool isIndexAbs(Expr E) {
  return E->Function == ir::MathFunction::Abs && E->ValueType != Type::F32;
}

std::optional<ir::Reduction::Operator> extremeTakenBy(Expr E) {
  if (E->Function == ir::MathFunction::Maximum)
    return ir::Reduction::Operator::Maximum;
  if (E->Function == ir::MathFunction::Minimum)
    return ir::Reduction::Operator::Minimum;
  return std::nullopt;
}

Expr zero(Type T) { return ir::convert(ir::integer(0), asArithmetic(T)); }

Expr neutralOfSum(Type T) { return isReal(T) ? ir::real(-0.0, T) : zero(T); }

Expr bareTest(Expr Test) {
  if (Test->Kind == Op::Real)
    return ir::integer(Test->RealValue != 0, Type::I32);
  if (Test->Kind != Op::Not && Test->Kind != Op::Convert)
    return Test;
  Expr Inner = Test->Operands[0];
  if (Test->Kind == Op::Not) {
    Inner = bareTest(Inner);
    return Inner->Kind == Op::Not ? Inner->Operands[0]
                                  : ir::unary(Op::Not, Inner);
  }
  const bool Widens = isInteger(Inner->ValueType) &&
                      sizeOf(Inner->ValueType) <= sizeOf(Test->ValueType);
  return Widens || ir::isComparison(Inner->Kind) || Inner->Kind == Op::Not
             ? bareTest(Inner)
             : Test;
}

Expr negation(Expr Test) { return bareTest(ir::unary(Op::Not, Test)); }

std::vector<Expr> conjunctsOf(Expr Test) {
  Test = bareTest(Test);
  const bool Negated = Test->Kind == Op::Not;
  Expr Choice = Negated ? Test->Operands[0] : Test;
  if (Choice->Kind != Op::Select)
    return {Test};
  for (const int Arm : {1, 2}) {
    const auto Value = ir::constantOf(Choice->Operands[Arm]);
    if (!Value || (*Value != 0) != Negated)
      continue;
    // This arm fails the test, so the other must be taken and must pass it.
    Expr Other = Choice->Operands[3 - Arm], Taken = Choice->Operands[0];
    std::vector<Expr> All = conjunctsOf(Arm == 1 ? negation(Taken) : Taken);
    for (Expr Part : conjunctsOf(Negated ? negation(Other) : Other))
      if (ir::constantOf(Part).value_or(0) == 0)
        All.push_back(Part);
    return All;
  }
  return {Test};
}

Expr allOf(const std::vector<Expr> &Tests) {
  Expr All = nullptr;
  for (Expr Test : Tests)
    All = All ? ir::both(All, Test) : Test;
  return All;
}

Rewriter::Rewriter(ExprMap Replacements)
    : Change([](Expr, Rewriter &) { return nullptr; }),
      Done(Replacements.begin(), Replacements.end()) {}

Expr Rewriter::operator()(Expr E) {
  if (!E)
    return nullptr;
  BudgetScope::charge();
  if (const auto Known = Done.find(E); Known != Done.end())
    return Known->second;
  Expr New = Change(E, *this);
  New = New ? New : inside(E);
  return Done[E] = New;
}

Expr Rewriter::inside(Expr E) {
  std::vector<Expr> Operands = E->Operands;
  if (E->Kind == Op::Select)
    if (const auto Known = ir::constantOf((*this)(Operands[0])))
      return (*this)(Operands[*Known ? 1 : 2]);
  for (Expr &Operand : Operands)
    Operand = (*this)(Operand);
  if (E->Kind == Op::Exactly)
    return exactly(Operands[0], E->ValueType);
  if (E->Kind == Op::Assuming)
    return assuming(Operands[0], Operands[1]);
  return ir::withOperands(E, std::move(Operands));
}

Expr substitute(Expr E, Expr Old, Expr New) {
  return Rewriter(ExprMap{{Old, New}})(E);
}

bool contains(Expr E, Expr Part) {
  return std::ranges::binary_search(ir::nodesOf({E}), Part, ir::ById());
}

ExprSet partsOutsideReads(Expr E) {
  ExprSet Parts;
  for (std::vector Pending = {E}; !Pending.empty();) {
    Expr Part = Pending.back();
    Pending.pop_back();
    if (Parts.insert(Part).second && Part->Kind != Op::Lookup)
      Pending.insert(Pending.end(), Part->Operands.begin(),
                     Part->Operands.end());
  }
  return Parts;
}

} // namespace stencilc::frontend
