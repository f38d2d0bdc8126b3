#include "analysis/Interior.h"

#include "ir/Affine.h"

#include <algorithm>

namespace stencilc::analysis {

using namespace ir;

Stage rewriteStage(Stage S, const std::function<Expr(Expr)> &Change) {
  auto Apply = [&](auto &Parts) {
    for (auto &Part : Parts) {
      Part.Value = rewrite(Part.Value, Change);
      Part.Condition = rewrite(Part.Condition, Change);
      if (constantOf(Part.Condition).value_or(0) != 0)
        Part.Condition = nullptr;
    }
    std::erase_if(Parts,
                  [](auto &Part) { return constantOf(Part.Condition) == 0; });
  };
  Apply(S.Stores);
  Apply(S.ReductionUpdates);
  for (ReductionUpdate &Term : S.ReductionUpdates)
    Term.Update = rewrite(Term.Update, Change);
  return S;
}

namespace {

/// `E` as if no integer could wrap. It serves only to choose the end of the
/// axis that a test belongs to, where a wrong choice costs just speed.
Expr withoutWrapping(Expr E) {
  if (E->Kind == Op::Convert && isInteger(E->Operands[0]->ValueType))
    return withoutWrapping(E->Operands[0]);
  if (E->Kind == Op::Add || E->Kind == Op::Subtract)
    return binary(E->Kind, withoutWrapping(E->Operands[0]),
                  withoutWrapping(E->Operands[1]));
  return convert(E, Type::I64);
}

/// Simplifies nodes for the interior, and narrows the interior to where that is
/// right.
class InteriorFinder {
public:
  InteriorFinder(const Region &R, const Stage &S, Interior &Inside)
      : Axis(R.Axes - 1), Domain(S.Domain[Axis]), Inside(Inside) {}

  Expr simplify(Expr N) {
    if (N->Kind == Op::Load)
      return makePlain(N);
    if (isComparison(N->Kind))
      return decide(N->Kind, N->Operands[0], N->Operands[1]).value_or(N);
    if (N->Kind != Op::Not && N->Kind != Op::Select)
      return N;
    std::vector<Expr> Operands = N->Operands;
    if (isInteger(Operands[0]->ValueType))
      Operands[0] =
          decide(Op::NotEqual, Operands[0], integer(0, Operands[0]->ValueType))
              .value_or(Operands[0]);
    return withOperands(N, Operands);
  }

private:
  static void add(std::vector<Expr> &Bounds, Expr Bound) {
    if (std::ranges::count(Bounds, Bound) == 0)
      Bounds.push_back(Bound);
  }

  Expr makePlain(Expr Load) {
    Access Element = Load->Element;
    Index &At = Element.At[Axis];
    if (!At.isRedirected())
      return Load;
    add(Inside.Lo, plus(At.Lo, -At.Offset));
    add(Inside.Hi, plus(At.Hi, -At.Offset));
    At = {.Offset = At.Offset};
    return load(Element, Load->ValueType);
  }

  bool isCounter(Expr E) const {
    return E == counter(Axis) ||
           (E->Kind == Op::Convert && sizeOf(E->ValueType) >= 4 &&
            E->Operands[0] == counter(Axis));
  }

  /// The counter's coefficient, if the rest can be evaluated before the loops.
  std::optional<int64_t> slopeOf(Expr E) const {
    int64_t Slope = 0;
    for (const auto &[Term, Coefficient] : toAffine(E).Terms)
      if (isCounter(Term))
        Slope += Coefficient;
      else if (Term->Variation & ~WithStep ||
               std::ranges::any_of(nodesOf({Term}), [](Expr N) {
                 return N->Kind == Op::Divide || N->Kind == Op::Remainder ||
                        isReal(N->ValueType);
               }))
        return std::nullopt;
    return Slope;
  }

  /// The value in the interior of a comparison that changes only near one end
  /// of the axis.
  std::optional<Expr> decide(Op Kind, Expr Left, Expr Right) {
    constexpr int64_t NearAnEnd = 16;
    if (!isInteger(Left->ValueType))
      return std::nullopt;
    const auto LeftSlope = slopeOf(Left), RightSlope = slopeOf(Right);
    if (!LeftSlope || !RightSlope || std::abs(*LeftSlope - *RightSlope) != 1)
      return std::nullopt;
    // Left - Right = Slope * (x - Root).
    const int64_t Slope = *LeftSlope - *RightSlope;
    auto AtZero = [&](Expr E) {
      return convert(
          rewrite(E,
                  [&](Expr N) { return N == counter(Axis) ? integer(0) : N; }),
          Type::I64);
    };
    Expr Root = Slope > 0 ? binary(Op::Subtract, AtZero(Right), AtZero(Left))
                          : binary(Op::Subtract, AtZero(Left), AtZero(Right));
    auto Beyond = [&](const Bound &End) {
      return constantDifference(withoutWrapping(Root),
                                withoutWrapping(End.Start));
    };
    const auto FromLo = Beyond(Domain.Lo), FromHi = Beyond(Domain.Hi);
    const bool NearHi =
        FromHi && *FromHi >= -NearAnEnd && (!FromLo || *FromLo > -*FromHi);
    // An unsigned bound beyond 2^63 would pass for a negative one.
    const bool NearLo = FromLo && *FromLo <= NearAnEnd &&
                        (Left->ValueType != Type::U64 || constantOf(Root) >= 0);
    if (!NearHi && !NearLo)
      return std::nullopt;
    auto ValueAt = [&](int64_t PastRoot) {
      return binary(Kind, integer(Slope * PastRoot), integer(0));
    };
    const int64_t Inward = NearHi ? -1 : 1;
    const bool KeepsRoot = ValueAt(0) == ValueAt(Inward);
    if (NearHi)
      add(Inside.Hi, plus(Root, KeepsRoot));
    else
      add(Inside.Lo, plus(Root, !KeepsRoot));
    // Only in this range is a 32-bit or unsigned counter sure to equal the I64.
    add(Inside.Lo, integer(0));
    add(Inside.Hi, integer(INT32_MAX));
    return ValueAt(Inward);
  }

  int Axis;
  Range Domain;
  Interior &Inside;
};

} // namespace

Interior findInterior(const Region &R, const Stage &S) {
  Interior Inside;
  InteriorFinder Finder(R, S, Inside);
  Inside.Simplified =
      rewriteStage(S, [&](Expr N) { return Finder.simplify(N); });
  return Inside;
}

} // namespace stencilc::analysis
