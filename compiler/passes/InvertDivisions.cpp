#include "passes/InvertDivisions.h"

#include "analysis/Interior.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

namespace stencilc::passes {

using namespace ir;

using NodeSet = std::set<Expr, ById>;

/// Whether a small change of an operand can change the result by a lot.
static bool isDiscontinuous(Expr N) {
  static constexpr const char *Steps[] = {
      "floor", "ceil", "round", "trunc", "rint", "near", "fmod", "remainder"};
  if (N->Kind == Op::Call && std::ranges::any_of(Steps, [&](const char *Name) {
        return N->Callee.starts_with(Name);
      }))
    return true;
  return !isReal(N->ValueType) && N->Kind != Op::Select;
}

/// The nodes whose last bit could decide a condition, an integer or a rounding
/// to a whole number.
static NodeSet findDeciding(const Stage &S) {
  std::vector<Expr> Roots;
  for (Expr N : nodesOf(expressionsOf(S)))
    if (isDiscontinuous(N))
      Roots.push_back(N);
    else if (N->Kind == Op::Select)
      Roots.push_back(N->Operands[0]);
  for (const Store &Assignment : S.Stores)
    Roots.push_back(Assignment.Condition);
  const std::vector<Expr> Nodes = nodesOf(Roots);
  return {Nodes.begin(), Nodes.end()};
}

/// Whether `E` is an invariant that cannot trap, so that a guard may evaluate
/// it on entry.
static bool isPlainInvariant(Expr E) {
  return E->Variation == 0 && std::ranges::none_of(nodesOf({E}), [](Expr N) {
           return isInteger(N->ValueType) && !N->Operands.empty() &&
                  (N->Kind == Op::Divide || N->Kind == Op::Remainder ||
                   isReal(N->Operands[0]->ValueType));
         });
}

static double leastNormal(Type T) {
  return T == Type::F32 ? std::numeric_limits<float>::min()
                        : std::numeric_limits<double>::min();
}

/// 1 / d must neither overflow nor lose digits. Zero, infinity and NaN give the
/// same results either way.
static Expr hasGoodInverse(Expr Divisor) {
  const Type T = Divisor->ValueType;
  Expr Size = call(T == Type::F32 ? "fabsf" : "fabs", {Divisor}, T);
  auto Between = [&](double Lo, double Hi) {
    return both(binary(Op::Greater, Size, real(Lo, T)),
                binary(Op::Less, Size, real(Hi, T)));
  };
  return unary(Op::Not, either(Between(0, leastNormal(T)),
                               Between(1 / leastNormal(T), INFINITY)));
}

/// Whether the divisor is a constant whose inverse is exact.
static bool isPowerOfTwo(Expr Divisor) {
  int Exponent = 0;
  const double Size = std::fabs(Divisor->RealValue);
  const double Least = leastNormal(Divisor->ValueType);
  return Divisor->Kind == Op::Real && std::frexp(Size, &Exponent) == 0.5 &&
         Size >= Least && Size <= 1 / Least;
}

Inversion invertDivisions(const Region &R, bool Relaxed) {
  Inversion Result{R, 0, false, {}};
  NodeSet Divisors;
  int Candidates = 0;
  for (Stage &S : Result.Inverted.Stages) {
    const NodeSet Deciding = findDeciding(S);
    NodeSet Counted;
    auto Invert = [&](Expr N) {
      if (N->Kind != Op::Divide || !isReal(N->ValueType) ||
          !isPlainInvariant(N->Operands[1]) || !(variation(R, N) & WithAnyAxis))
        return N;
      const bool New = Counted.insert(N).second;
      Candidates += New;
      Expr Divisor = N->Operands[1];
      const bool IsExact = isPowerOfTwo(Divisor);
      if (!IsExact && (!Relaxed || Deciding.contains(N)))
        return N;
      Result.Count += New;
      if (IsExact)
        return binary(Op::Multiply, N->Operands[0],
                      real(1 / Divisor->RealValue, N->ValueType));
      Divisors.insert(Divisor);
      return binary(Op::Multiply, N->Operands[0],
                    binary(Op::Divide, real(1, N->ValueType), Divisor));
    };
    S = analysis::rewriteStage(S, Invert);
  }
  Result.Rounds = !Divisors.empty();
  for (Expr Divisor : Divisors)
    Result.Inverted.Guards.push_back({hasGoodInverse(Divisor), "divisor"});
  if (Result.Count == 0)
    Result.Excluded = NotApplicable{
        Candidates == 0 ? "no point divides by an invariant"
        : Relaxed       ? "the quotients decide comparisons or integers"
                  : "it changes the rounding, which only 'relaxed' allows"};
  return Result;
}

} // namespace stencilc::passes
