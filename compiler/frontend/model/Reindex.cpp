#include "frontend/model/Reindex.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace stencilc::frontend {

std::optional<Division> divisionOf(Expr E) {
  if (!isInteger(E->ValueType) || E->Operands.size() != 2)
    return std::nullopt;
  Expr Left = E->Operands[0], Right = E->Operands[1];
  if (E->Kind == Op::Divide || E->Kind == Op::Remainder)
    return Division{Left, Right, E->Kind == Op::Remainder};
  const int64_t Bits = ir::constantOf(Right).value_or(0);
  if (E->Kind == Op::ShiftRight && Bits > 0 && Bits < 31)
    return Division{Left, ir::integer(int64_t(1) << Bits), false};
  if (E->Kind == Op::BitAnd && Bits > 0 && Bits < INT32_MAX &&
      std::has_single_bit(static_cast<uint64_t>(Bits) + 1))
    return Division{Left, ir::integer(Bits + 1), true};
  return std::nullopt;
}

namespace {

class Normaliser {
public:
  Normaliser(const Box &Points, RegionBuilder &Builder, SymbolTable &Symbols,
             Expr Column)
      : Points(Points), Builder(Builder), Symbols(Symbols), Column(Column),
        Values([this](Expr E, Rewriter &) { return normalise(E); }),
        Terms([this](Expr E, Rewriter &) {
          return isSum(E) ? nullptr : Values(E);
        }) {}

  Expr operator()(Expr E) { return Values(E); }

private:
  /// Whether a polynomial can stand for this node, given its operands.
  bool isSum(Expr E) {
    if (!isInteger(E->ValueType) || !(Symbols.depends(E) & OnCounters))
      return false;
    switch (E->Kind) {
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply:
    case Op::Negate:
    case Op::Exactly:
      return true;
    case Op::ShiftLeft:
      return ir::constantOf(E->Operands[1]).has_value();
    default:
      return E->Kind == Op::Convert && isInteger(E->Operands[0]->ValueType);
    }
  }

  Expr normalise(Expr E) {
    if (!(Symbols.depends(E) & OnCounters))
      return E;
    if (E->Kind == Op::Lookup)
      return ir::withOperands(E, {collect(Terms(E->Operands[0]))});
    // Arithmetic on the values of cells keeps its types, to stay narrow.
    if (Symbols.depends(E) & OnRead)
      return nullptr;
    if (isSum(E))
      return collect(Terms(E));
    Expr Inside = Values.inside(E);
    if (const auto Parts = divisionOf(Inside))
      return divide(Inside, *Parts);
    return ir::isComparison(Inside->Kind) ? compare(Inside) : Inside;
  }

  /// Collects like terms, in the largest parts of `E` that need no check.
  Expr collect(Expr E) {
    if (!isSum(E))
      return E;
    Expander Expand(Symbols);
    Expr Sum = Expand.modular(E).expr();
    if (Expand.Checks.empty())
      return (Expand.neverWraps(E) ? exactly : ir::convert)(Sum, E->ValueType);
    std::vector<Expr> Operands = E->Operands;
    for (Expr &Operand : Operands)
      Operand = collect(Operand);
    return E->Kind == Op::Exactly ? exactly(Operands[0], E->ValueType)
                                  : ir::withOperands(E, std::move(Operands));
  }

  /// The least value of `P` in the box, if it is linear and does not vary
  /// otherwise. Its counters' coefficients must be constants.
  std::optional<Polynomial> least(Polynomial P) {
    for (const auto &[Counter, Range] : Points) {
      const auto Scale = P.coefficient(Counter).constant();
      if (!Scale)
        return std::nullopt;
      P = P.with(Counter, *Scale > 0 ? Range.First : Range.Last);
    }
    if (depends(Symbols, P) & Varying)
      return std::nullopt;
    return P;
  }

  bool isNeverNegative(const Polynomial &P) {
    const auto Least = least(P);
    return Least && Least->constant() >= 0;
  }

  /// Whether a guard that `P` is not negative can be made, and should pass.
  bool isLikelyNotNegative(const Polynomial &P) {
    return std::ranges::all_of(atCorners(P, Points), [&](const Polynomial &At) {
      return !(depends(Symbols, At) & Varying) && typical(Symbols, At) >= 0;
    });
  }

  /// (d q + r) / d is q + r / d, and the remainder is that of r, if none of
  /// these is negative.
  Expr divide(Expr E, const Division &Parts) {
    if (Symbols.depends(Parts.Divisor) & Varying ||
        Symbols.depends(Parts.Dividend) & Varying & ~OnCounters)
      return E;
    Expander Expand(Symbols);
    const Polynomial Dividend = Expand.exact(Parts.Dividend);
    const Polynomial Divisor = Expand.exact(Parts.Divisor);
    Polynomial Whole = quotient(Dividend, Divisor);
    if (!isNeverNegative(Dividend - Whole * Divisor))
      Whole = Whole - 1;
    const Polynomial Rest = Dividend - Whole * Divisor;
    const bool Fits =
        isNeverNegative(Rest) && isNeverNegative(Divisor - 1 - Rest);
    if (!Fits && !(depends(Symbols, Whole) & OnCounters))
      return E;
    std::vector<Polynomial> Checks = Expand.Checks;
    Checks.push_back(Dividend);
    if (!Fits)
      Checks.insert(Checks.end(), {Rest, Divisor - 1});
    if (!least(Rest) ||
        std::ranges::any_of(
            Points,
            [&](const auto &Entry) {
              return depends(Symbols, Whole.coefficient(Entry.first)) & Varying;
            }) ||
        !std::ranges::all_of(Checks, [&](const Polynomial &Check) {
          return isLikelyNotNegative(Check);
        }))
      return E;
    for (const Polynomial &Check : Checks)
      Builder.require(Check, Points);
    const Polynomial Further =
        Fits ? (Parts.IsRemainder ? Rest : 0)
             : Polynomial::of(
                   ir::binary(Parts.IsRemainder ? Op::Remainder : Op::Divide,
                              Rest.expr(), Divisor.expr()));
    return exactly((Parts.IsRemainder ? Further : Whole + Further).expr(),
                   E->ValueType);
  }

  /// `Value >= 0` as a test of the row, if it holds for whole rows only.
  Polynomial byRows(const Polynomial &Value) {
    if (!Column)
      return Value;
    const Polynomial X = Polynomial::of(Column),
                     Sign = Value.coefficient(Column);
    if (Sign != 1 && Sign != -1)
      return Value;
    const auto Rows = exactQuotient(Sign == 1 ? Value - X : Value + X + 1,
                                    Points.at(Column).Last + 1);
    return Rows && depends(Symbols, *Rows) & OnCounters ? *Rows - (Sign == -1)
                                                        : Value;
  }

  Expr compare(Expr E) {
    Expander Expand(Symbols);
    const auto Test = Expand.relation(E);
    if (!Test)
      return E;
    const Polynomial Value =
        Test->Kind == Op::GreaterEqual ? byRows(Test->Value) : Test->Value;
    // Only a test of whole rows is worth a guard.
    if (!std::ranges::all_of(Expand.Checks, [&](const Polynomial &Check) {
          return Value != Test->Value && isLikelyNotNegative(Check);
        }))
      return E;
    for (const Polynomial &Check : Expand.Checks)
      Builder.require(Check, Points);
    return ir::binary(Test->Kind, Value.expr(), ir::integer(0));
  }

  const Box &Points;
  RegionBuilder &Builder;
  SymbolTable &Symbols;
  Expr Column;
  Rewriter Values;
  Rewriter Terms; ///< Normalises the terms of a sum, and not the sum.
};

} // namespace

/// An address is normalised as if it were read.
static Expr normalAddress(Expr Address, Normaliser &Normal) {
  return Address ? Normal(ir::lookup(0, Address, Type::U8))->Operands[0]
                 : nullptr;
}

Expr normalForm(Expr E, const Box &Points, RegionBuilder &Builder,
                SymbolTable &Symbols, Expr Column) {
  return Normaliser(Points, Builder, Symbols, Column)(E);
}

void rewriteNest(Nest &Changed, const std::function<Expr(Expr)> &Change,
                 RegionBuilder &Builder, SymbolTable &Symbols) {
  rewriteEffect(Changed.Action, Change);
  Expander Expand(Symbols);
  for (NestLoop &Loop : Changed.Loops)
    for (Polynomial *End : {&Loop.Lo, &Loop.Hi, &Loop.Stride})
      if (depends(Symbols, *End) & OnCounters)
        *End = Expand.exact(Change(End->expr()));
  for (const Polynomial &Check : Expand.Checks)
    Builder.require(Check, boxOf(Changed.Loops));
}

void reindex(Nest &Changed, const ExprMap &Values, RegionBuilder &Builder,
             SymbolTable &Symbols, Expr Column) {
  Rewriter Replace(Values);
  rewriteNest(Changed, std::ref(Replace), Builder, Symbols);
  const Box Points = boxOf(Changed.Loops);
  Normaliser Normal(Points, Builder, Symbols, Column);
  Expr Address = std::exchange(Changed.Action.Address, nullptr);
  rewriteNest(Changed, std::ref(Normal), Builder, Symbols);
  Changed.Action.Address = normalAddress(Address, Normal);
}

bool usesCounter(const Nest &Source, Expr Counter, SymbolTable &Symbols) {
  unsigned Bits = 0;
  for (Expr Part : expressionsOf(Source.Action))
    Bits |= Symbols.depends(Part);
  for (const NestLoop &Loop : Source.Loops)
    for (const Polynomial &End : {Loop.Lo, Loop.Hi, Loop.Stride})
      Bits |= depends(Symbols, End);
  return Bits & Symbols.depends(Counter);
}

/// `E` with a value for each size. `Seed` picks one of some such samples.
static std::optional<int64_t> sampleOf(Expr E, int Seed,
                                       const std::vector<Expr> &Sizes) {
  ExprMap Values;
  for (int Number = 0; Expr Size : Sizes) {
    Values[Size] = ir::integer(40 + (Seed + 1) * (37 + 58 * Number) % 1009,
                               Size->ValueType);
    ++Number;
  }
  return ir::constantOf(Rewriter(Values)(E));
}

Polynomial simplest(const Polynomial &Value, RegionBuilder &Builder,
                    SymbolTable &Symbols) {
  constexpr int Samples = 48;
  Expr Whole = Value.expr();
  std::vector<Expr> Sizes = ir::nodesOf({Whole});
  std::erase_if(Sizes, [&](Expr Part) {
    return !Symbols.symbol(Part) || !isInteger(Part->ValueType);
  });
  if (Symbols.depends(Whole) & Varying)
    return Value;
  for (Expr Size : Sizes) {
    const Polynomial Rest = Value - Polynomial::of(Size);
    const auto Offset = sampleOf(Rest.expr(), 0, Sizes);
    bool Holds = Offset && !Rest.constant();
    for (int Seed = 1; Holds && Seed < Samples; ++Seed)
      Holds = sampleOf(Rest.expr(), Seed, Sizes) == Offset;
    if (Holds) {
      Builder.guard(ir::binary(Op::Equal, Rest.expr(), ir::integer(*Offset)),
                    "index-range");
      return Polynomial::of(Size) + *Offset;
    }
  }
  return Value;
}

} // namespace stencilc::frontend
