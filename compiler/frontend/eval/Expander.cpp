#include "frontend/eval/Expander.h"

#include <algorithm>

namespace stencilc::frontend {

/// A product with more terms is not multiplied out, since that could take
/// exponential time.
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

/// A test of whether an integer is odd or even, as a polynomial that is 0 or 1.
std::optional<Polynomial> Expander::parity(Expr Test) {
  const auto Comparison = relation(Test);
  if (!Comparison || Comparison->Kind == Op::GreaterEqual ||
      Comparison->Value.atoms().size() != 1)
    return std::nullopt;
  Expr Atom = *Comparison->Value.atoms().begin();
  const auto Bit = residueOf(Atom);
  if (!Bit || Bit->Modulus != 2)
    return std::nullopt;
  if (Bit->MayBeNegative)
    Checks.push_back(exact(Bit->Dividend));
  const auto At = [&](int Value) {
    return (Comparison->Value.with(Atom, Value) == 0) ==
           (Comparison->Kind == Op::Equal);
  };
  return At(0) + (At(1) - At(0)) * Polynomial::of(Atom);
}

void Expander::requireRange(const Polynomial &Value, Type T) {
  const int Bits = 8 * sizeOf(T) - isSigned(T);
  if (T != Type::I64)
    Checks.push_back(Value + (isSigned(T) ? int64_t(1) << Bits : 0));
  if (sizeOf(T) < 8)
    Checks.push_back((int64_t(1) << Bits) - 1 - Value);
}

/// Whether a coefficient is so large that the arithmetic is meant to wrap
/// round, as in a hash. A check of its range would itself overflow.
static bool isHash(const Polynomial &Value, Type T) {
  const int64_t Large = int64_t(1) << (sizeOf(T) == 8 ? 40 : 28);
  return std::ranges::any_of(Value.Terms, [&](const auto &Term) {
    return !Term.first.empty() &&
           (Term.second >= Large || Term.second <= -Large);
  });
}

Polynomial Expander::exact(Expr E) {
  const Expanded Expansion = expand(E);
  if (Expansion.IsExact)
    return Expansion.Value;
  if (const auto Value = Expansion.Value.constant();
      Value && sizeOf(E->ValueType) < 8)
    return ir::integer(*Value, E->ValueType)->Number;
  // A check is made before the loop runs, when these values are not yet known.
  if (depends(Symbols, Expansion.Value) &
          (OnRead | OnCarried | OnReduction | OnUnknown) ||
      isHash(Expansion.Value, E->ValueType))
    return Polynomial::of(E);
  requireRange(Expansion.Value, E->ValueType);
  return Expansion.Value;
}

Expander::Expanded Expander::expand(Expr E) {
  if (const auto Entry = Known.find(E); Entry != Known.end())
    return Entry->second;
  Expanded Result = compute(E);
  if (Result.Value.Terms.size() > MaxTerms)
    Result = {Polynomial::of(E), E->ValueType != Type::U64};
  return Known[E] = Result;
}

bool Expander::variesInDomain(Expr E) {
  return std::ranges::any_of(Domain, [&](const auto &Entry) {
    return Symbols.depends(E) & Symbols.depends(Entry.first);
  });
}

Expander::Expanded Expander::compute(Expr E) {
  const std::vector<Expr> &Operands = E->Operands;
  const Type T = E->ValueType;
  // Signed arithmetic does not overflow, and unsigned arithmetic wraps.
  const bool Signed = isSigned(T);
  const auto Operand = [&](int Index) {
    return Signed ? exact(Operands[Index]) : modular(Operands[Index]);
  };
  switch (E->Kind) {
  case Op::Integer:
    if (T == Type::U32 && E->Number > INT32_MAX)
      return {static_cast<int32_t>(E->Number), false};
    return {E->Number, Signed || E->Number >= 0};
  case Op::Convert: {
    const Type From = Operands[0]->ValueType;
    if (isReal(From))
      break;
    if (sizeOf(From) < sizeOf(T))
      return {exact(Operands[0]), Signed || !isSigned(From)};
    return {modular(Operands[0]), T == Type::I64};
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
    if (const auto Count = ir::constantOf(Operands[1]);
        Count >= 0 && Count < 62)
      return {Operand(0) * (int64_t(1) << *Count), Signed};
    break;
  case Op::Divide:
    if (T == Type::I64)
      if (auto Whole = exactQuotient(exact(Operands[0]), exact(Operands[1])))
        return {*Whole};
    break;
  case Op::Select:
    if (const auto Taken = decide(Operands[0]))
      return expand(Operands[*Taken ? 1 : 2]);
    if (ir::constantOf(Operands[1]) && ir::constantOf(Operands[2]) &&
        Symbols.depends(Operands[0]) & OnCounters)
      if (const auto Odd = parity(Operands[0]))
        return {exact(Operands[2]) +
                *Odd * (exact(Operands[1]) - exact(Operands[2]))};
    break;
  default:
    if (E->Kind == Op::Exactly)
      return {exact(Operands[0])};
    if (E->Kind == Op::Assuming) {
      Checks.push_back(exact(Operands[0]));
      return expand(Operands[1]);
    }
    if (variesInDomain(E))
      if (auto Value = reduce(E))
        return {*Value};
    if (E->Kind == Op::Remainder)
      if (auto Value = nearMultiple(E))
        return {*Value};
  }
  return {Polynomial::of(E), T != Type::U64};
}

/// A remainder, a mask, a test or an absolute value as a polynomial, if it is
/// linear within the domain. For example, (i + 1) % n is i + 1 for i in [0, n -
/// 2].
std::optional<Polynomial> Expander::reduce(Expr E) {
  const std::vector<Expr> &Operands = E->Operands;
  if (ir::isComparison(E->Kind) || E->Kind == Op::Not)
    return decide(E);
  if (isIndexAbs(E)) {
    const Polynomial Value = exact(Operands[0]);
    const auto Positive = isNonNegative(Value);
    return Positive ? std::optional(*Positive ? Value : 0 - Value)
                    : std::nullopt;
  }
  const bool Masks = E->Kind == Op::BitAnd;
  if ((!Masks && E->Kind != Op::Remainder) || variesInDomain(Operands[1]))
    return std::nullopt;
  const Polynomial Value = Masks ? modular(Operands[0]) : exact(Operands[0]);
  const Polynomial Period = exact(Operands[1]) + Masks;
  if (Masks)
    Checks.push_back(0 - Polynomial::of(ir::binary(Op::BitAnd, Period.expr(),
                                                   (Period - 1).expr())));
  Checks.push_back(Period - 1);
  for (const int Turns : {0, 1, 2, -1}) {
    const Polynomial Rest = Value - Turns * Period;
    const size_t Before = Checks.size();
    // C's remainder has the sign of the dividend.
    const bool Keeps = Turns < 0 && !Masks;
    if (isNonNegative(Rest - Keeps) == true &&
        isNonNegative(Period - 1 - Rest) == true)
      return Keeps ? Value : Rest;
    Checks.resize(Before);
  }
  return std::nullopt;
}

/// The remainder by a size of a few more or less than a multiple of it, as at a
/// periodic edge: (n - 3) % n is n - 3.
std::optional<Polynomial> Expander::nearMultiple(Expr Remainder) {
  constexpr int64_t Few = 16;
  if (Symbols.depends(Remainder) != OnScalar ||
      ir::constantOf(Remainder->Operands[1]))
    return std::nullopt;
  Expander Own(Symbols);
  const Polynomial Value = Own.exact(Remainder->Operands[0]);
  const Polynomial Period = Own.exact(Remainder->Operands[1]);
  const auto Turns = quotient(Value, Period).constant();
  const auto Excess = Turns > 0 ? (Value - *Turns * Period).constant() : Turns;
  if (Turns <= 0 || !Excess || std::abs(*Excess) > Few)
    return std::nullopt;
  Checks.insert(Checks.end(), Own.Checks.begin(), Own.Checks.end());
  Checks.push_back(Period - (*Excess < 0 ? -*Excess : *Excess + 1));
  return *Excess < 0 ? Period + *Excess : *Excess;
}

bool Expander::seemsNonNegative(const Polynomial &P) {
  for (const auto &[Counter, Range] : Whole)
    if (const Polynomial Side = Range.Last - Range.First; !Side.constant())
      for (const int Sign : {1, -1})
        if ((P - Sign * Side).constant())
          return Sign > 0;
  return typical(Symbols, P) >= 0;
}

/// Decides the sign of `P` from its values at the domain's corners for typical
/// sizes, and adds the checks that confirm the answer.
std::optional<bool> Expander::isNonNegative(const Polynomial &P) {
  std::optional<bool> Answer;
  std::vector<Polynomial> Needed;
  for (Expr Atom : P.atoms())
    if (Domain.contains(Atom) && P.coefficient(Atom).coefficient(Atom) != 0)
      return std::nullopt;
  for (const Polynomial &Corner : atCorners(P, Domain)) {
    if (depends(Symbols, Corner) & Varying)
      return std::nullopt;
    const bool Holds = seemsNonNegative(Corner);
    if (Answer && Answer != Holds)
      return std::nullopt;
    Answer = Holds;
    Needed.push_back(Holds ? Corner : -1 - Corner);
  }
  Checks.insert(Checks.end(), Needed.begin(), Needed.end());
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
  if (!variesInDomain(Test))
    return std::nullopt;
  const auto Comparison = relation(Test);
  if (!Comparison)
    return std::nullopt;
  const auto Above = isNonNegative(Comparison->Value);
  if (Comparison->Kind == Op::GreaterEqual)
    return Above;
  const auto Below = isNonNegative(0 - Comparison->Value);
  if (Above == false || Below == false)
    return Comparison->Kind == Op::NotEqual;
  if (Above && Below)
    return Comparison->Kind == Op::Equal;
  return std::nullopt;
}

} // namespace stencilc::frontend
