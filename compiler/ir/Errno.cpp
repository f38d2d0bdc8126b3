#include "ir/Errno.h"

#include <algorithm>
#include <set>
#include <string_view>

namespace stencilc::ir {

/// Compilers turn `pow(x, 2)` into a product, which sets no `errno`.
static bool isSquare(Expr N) {
  return N->Function == MathFunction::Power &&
         N->Operands[1]->Kind == Op::Real && N->Operands[1]->RealValue == 2;
}

bool isNeverNegative(Expr E) {
  std::set<Expr, ById> NonNegative;
  for (Expr N : nodesOf({E})) {
    const std::vector<Expr> &Of = N->Operands;
    const bool Inherits = (N->Kind == Op::Add || N->Kind == Op::Multiply ||
                           N->Kind == Op::Convert) &&
                          std::ranges::all_of(Of, [&](Expr In) {
                            return NonNegative.contains(In);
                          });
    if (isReal(N->ValueType) &&
        (Inherits || (N->Kind == Op::Real && N->RealValue >= 0) ||
         (N->Kind == Op::Multiply && Of[0] == Of[1]) ||
         N->Function == MathFunction::Abs ||
         N->Function == MathFunction::SquareRoot || isSquare(N)))
      NonNegative.insert(N);
  }
  return NonNegative.contains(E);
}

unsigned errorsOf(Expr N) {
  const auto IsOneOf = [&](std::initializer_list<std::string_view> Names) {
    return std::ranges::any_of(Names, [&](std::string_view Name) {
      return N->Callee == Name ||
             (N->Callee.ends_with('f') && N->Callee.starts_with(Name) &&
              N->Callee.size() == Name.size() + 1);
    });
  };
  if (N->Kind != Op::Call || isSquare(N))
    return 0;
  if (N->Function == MathFunction::ComplexFunction)
    return RangeError;
  if (IsOneOf({"sqrt"}))
    return isNeverNegative(N->Operands[0]) ? 0U : DomainError;
  if (IsOneOf(
          {"acos", "acosh", "asin", "cos", "fmod", "remainder", "sin", "tan"}))
    return DomainError;
  if (IsOneOf({"atan2", "cosh", "erfc", "exp", "exp2", "expm1", "fdim", "hypot",
               "ldexp", "sinh"}))
    return RangeError;
  return IsOneOf({"atanh", "log", "log10", "log1p", "log2", "pow", "tgamma"})
             ? DomainError | RangeError
             : 0;
}

unsigned errorsUnder(const std::vector<Expr> &Roots) {
  unsigned Errors = 0;
  for (Expr N : nodesOf(Roots))
    Errors |= errorsOf(N);
  return Errors;
}

Expr after(Expr Call, Expr Value) {
  return operation(Op::After, {Call, Value}, Value->ValueType);
}

bool isAfter(Expr N) { return N->Kind == Op::After; }

} // namespace stencilc::ir
