#include "frontend/eval/Expander.h"

#include <algorithm>

namespace stencilc::frontend {

/// A larger product stays an atom, so that expansion stays polynomial in time.
constexpr size_t MaxTerms = 256;

std::vector<Polynomial> atCorners(const Polynomial &P, const Box &Over) {
  std::vector<Polynomial> Corners = {P};
  // An inner counter's range may use an outer counter.
  for (auto At = Over.rbegin(); At != Over.rend(); ++At) {
    std::vector<Polynomial> Next;
    for (const Polynomial &Corner : Corners)
      for (const Polynomial &End : {At->second.First, At->second.Last})
        if (Polynomial Value = Corner.with(At->first, End);
            std::ranges::find(Next, Value) == Next.end())
          Next.push_back(std::move(Value));
    Corners = std::move(Next);
  }
  return Corners;
}

std::optional<Residue> residueOf(Expr E) {
  while (E->Kind == Op::Convert && isInteger(E->Operands[0]->ValueType))
    E = E->Operands[0];
  const bool Masks = E->Kind == Op::BitAnd;
  if ((!Masks && E->Kind != Op::Remainder) || !ir::constantOf(E->Operands[1]))
    return std::nullopt;
  const int64_t Modulus = static_cast<uint64_t>(E->Operands[1]->Number) + Masks;
  if (Modulus < 2 || Modulus > INT8_MAX || (Masks && Modulus & (Modulus - 1)))
    return std::nullopt;
  return Residue{E->Operands[0], Modulus, !Masks && isSigned(E->ValueType)};
}

/// A test of parity, as 0 or 1.
std::optional<Polynomial> Expander::parity(Expr Test) {
  const auto Found = relation(Test);
  if (!Found || Found->Kind == Op::GreaterEqual ||
      Found->Value.atoms().size() != 1)
    return std::nullopt;
  Expr Atom = *Found->Value.atoms().begin();
  const auto Bit = residueOf(Atom);
  if (!Bit || Bit->Modulus != 2)
    return std::nullopt;
  if (Bit->MayBeNegative)
    Facts.push_back(exact(Bit->Dividend));
  const auto At = [&](int Value) {
    return (Found->Value.with(Atom, Value) == 0) == (Found->Kind == Op::Equal);
  };
  return At(0) + (At(1) - At(0)) * Polynomial::of(Atom);
}

void Expander::requireRange(const Polynomial &Value, Type T) {
  const int Bits = 8 * sizeOf(T) - isSigned(T);
  if (T != Type::I64)
    Facts.push_back(Value + (isSigned(T) ? int64_t(1) << Bits : 0));
  if (sizeOf(T) < 8)
    Facts.push_back((int64_t(1) << Bits) - 1 - Value);
}

/// A factor this large is there to wrap round, and would overflow in a guard.
static bool isHash(const Polynomial &Value, Type T) {
  const int64_t Large = int64_t(1) << (sizeOf(T) == 8 ? 40 : 28);
  return std::ranges::any_of(Value.Terms, [&](const auto &Term) {
    return !Term.first.empty() &&
           (Term.second >= Large || Term.second <= -Large);
  });
}

Polynomial Expander::exact(Expr E) {
  const Expanded Found = expand(E);
  if (Found.IsExact)
    return Found.Value;
  if (const auto Value = Found.Value.constant();
      Value && sizeOf(E->ValueType) < 8)
    return ir::integer(*Value, E->ValueType)->Number;
  // No guard could see what these are.
  if (depends(Table, Found.Value) & (OnRead | OnCarried | OnFold | OnUnknown) ||
      isHash(Found.Value, E->ValueType))
    return Polynomial::of(E);
  requireRange(Found.Value, E->ValueType);
  return Found.Value;
}

Expander::Expanded Expander::expand(Expr E) {
  if (const auto Found = Known.find(E); Found != Known.end())
    return Found->second;
  Expanded Result = compute(E);
  if (Result.Value.Terms.size() > MaxTerms)
    Result = {Polynomial::of(E), E->ValueType != Type::U64};
  return Known[E] = Result;
}

bool Expander::isInZone(Expr E) {
  return std::ranges::any_of(Zone, [&](const auto &Entry) {
    return Table.depends(E) & Table.depends(Entry.first);
  });
}

Expander::Expanded Expander::compute(Expr E) {
  const std::vector<Expr> &Of = E->Operands;
  const Type T = E->ValueType;
  // Signed arithmetic does not overflow, and unsigned arithmetic wraps.
  const bool Signed = isSigned(T);
  const auto Operand = [&](int Place) {
    return Signed ? exact(Of[Place]) : modular(Of[Place]);
  };
  switch (E->Kind) {
  case Op::Integer:
    if (T == Type::U32 && E->Number > INT32_MAX)
      return {static_cast<int32_t>(E->Number), false};
    return {E->Number, Signed || E->Number >= 0};
  case Op::Convert: {
    const Type From = Of[0]->ValueType;
    if (isReal(From))
      break;
    if (sizeOf(From) < sizeOf(T))
      return {exact(Of[0]), Signed || !isSigned(From)};
    return {modular(Of[0]), T == Type::I64};
  }
  case Op::Negate:
    return {0 - Operand(0), Signed};
  case Op::Complement:
    return {-1 - Operand(0), Signed};
  case Op::Add:
    return {Operand(0) + Operand(1), Signed};
  case Op::Subtract:
    return {Operand(0) - Operand(1), Signed};
  case Op::Multiply:
    return {Operand(0) * Operand(1), Signed};
  case Op::ShiftLeft:
    if (const auto Count = ir::constantOf(Of[1]); Count >= 0 && Count < 62)
      return {Operand(0) * (int64_t(1) << *Count), Signed};
    break;
  case Op::Divide:
    if (T == Type::I64)
      if (auto Whole = exactQuotient(exact(Of[0]), exact(Of[1])))
        return {*Whole};
    break;
  case Op::Select:
    if (const auto Taken = decide(Of[0]))
      return expand(Of[*Taken ? 1 : 2]);
    if (ir::constantOf(Of[1]) && ir::constantOf(Of[2]) &&
        Table.depends(Of[0]) & OnCounters)
      if (const auto Odd = parity(Of[0]))
        return {exact(Of[2]) + *Odd * (exact(Of[1]) - exact(Of[2]))};
    break;
  default:
    if (E->Kind == Op::Exactly)
      return {exact(Of[0])};
    if (E->Kind == Op::Assuming) {
      Facts.push_back(exact(Of[0]));
      return expand(Of[1]);
    }
    if (isInZone(E))
      if (auto Value = reduce(E))
        return {*Value};
  }
  return {Polynomial::of(E), T != Type::U64};
}

/// Remainders, masks, tests and absolute values, which are linear in a zone.
std::optional<Polynomial> Expander::reduce(Expr E) {
  const std::vector<Expr> &Of = E->Operands;
  if (ir::isComparison(E->Kind) || E->Kind == Op::Not)
    return decide(E);
  if (isIndexAbs(E)) {
    const Polynomial Value = exact(Of[0]);
    const auto Positive = isNonNegative(Value);
    return Positive ? std::optional(*Positive ? Value : 0 - Value)
                    : std::nullopt;
  }
  const bool Masks = E->Kind == Op::BitAnd;
  if ((!Masks && E->Kind != Op::Remainder) || isInZone(Of[1]))
    return std::nullopt;
  const Polynomial Value = Masks ? modular(Of[0]) : exact(Of[0]);
  const Polynomial Period = exact(Of[1]) + Masks;
  if (Masks)
    Facts.push_back(0 - Polynomial::of(ir::binary(Op::BitAnd, Period.expr(),
                                                  (Period - 1).expr())));
  Facts.push_back(Period - 1);
  for (const int Turns : {0, 1, 2, -1}) {
    const Polynomial Rest = Value - Turns * Period;
    const size_t Before = Facts.size();
    // C's remainder has the sign of the dividend.
    const bool Keeps = Turns < 0 && !Masks;
    if (isNonNegative(Rest - Keeps) == true &&
        isNonNegative(Period - 1 - Rest) == true)
      return Keeps ? Value : Rest;
    Facts.resize(Before);
  }
  return std::nullopt;
}

std::optional<bool> Expander::isNonNegative(const Polynomial &P) {
  std::optional<bool> Answer;
  std::vector<Polynomial> Needed;
  for (Expr Atom : P.atoms())
    if (Zone.contains(Atom) && P.coefficient(Atom).coefficient(Atom) != 0)
      return std::nullopt;
  for (const Polynomial &Corner : atCorners(P, Zone)) {
    if (depends(Table, Corner) & Varying)
      return std::nullopt;
    const bool Holds = typical(Table, Corner) >= 0;
    if (Answer && Answer != Holds)
      return std::nullopt;
    Answer = Holds;
    Needed.push_back(Holds ? Corner : -1 - Corner);
  }
  Facts.insert(Facts.end(), Needed.begin(), Needed.end());
  return Answer;
}

std::optional<Relation> Expander::relation(Expr Test) {
  Test = bareTest(Test);
  if (Test->Kind == Op::Not) {
    const auto Inner = relation(Test->Operands[0]);
    if (!Inner)
      return std::nullopt;
    if (Inner->Kind == Op::GreaterEqual)
      return Relation{Op::GreaterEqual, -1 - Inner->Value};
    return Relation{Inner->Kind == Op::Equal ? Op::NotEqual : Op::Equal,
                    Inner->Value};
  }
  if (isReal(
          (ir::isComparison(Test->Kind) ? Test->Operands[0] : Test)->ValueType))
    return std::nullopt;
  if (!ir::isComparison(Test->Kind))
    return Relation{Op::NotEqual, exact(Test)};
  const Polynomial Excess = exact(Test->Operands[0]) - exact(Test->Operands[1]);
  switch (Test->Kind) {
  case Op::Less:
    return Relation{Op::GreaterEqual, -1 - Excess};
  case Op::LessEqual:
    return Relation{Op::GreaterEqual, 0 - Excess};
  case Op::Greater:
    return Relation{Op::GreaterEqual, Excess - 1};
  default:
    return Relation{Test->Kind, Excess};
  }
}

std::optional<bool> Expander::decide(Expr Test) {
  if (!isInZone(Test))
    return std::nullopt;
  const auto Found = relation(Test);
  if (!Found)
    return std::nullopt;
  const auto Above = isNonNegative(Found->Value);
  if (Found->Kind == Op::GreaterEqual)
    return Above;
  const auto Below = isNonNegative(0 - Found->Value);
  if (Above == false || Below == false)
    return Found->Kind == Op::NotEqual;
  if (Above && Below)
    return Found->Kind == Op::Equal;
  return std::nullopt;
}

} // namespace stencilc::frontend
