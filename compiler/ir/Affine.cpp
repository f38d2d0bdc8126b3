#include "ir/Affine.h"

namespace stencilc::ir {

static bool keepsValue(Type From, Type To) {
  return isInteger(From) && isInteger(To) && sizeOf(To) > sizeOf(From) &&
         (isSigned(To) || !isSigned(From));
}

/// Adds `Scale * E`. Coefficients wrap, as the I64 that they stand for would.
static void accumulate(Affine &Sum, Expr E, uint64_t Scale) {
  const std::vector<Expr> &Of = E->Operands;
  const bool Signed = isSigned(E->ValueType);
  if (E->Kind == Op::Integer) {
    Sum.Constant = Sum.Constant + Scale * E->Number;
  } else if (E->Kind == Op::Convert &&
             keepsValue(Of[0]->ValueType, E->ValueType)) {
    accumulate(Sum, Of[0], Scale);
  } else if (Signed && E->Kind == Op::Negate) {
    accumulate(Sum, Of[0], -Scale);
  } else if (Signed && (E->Kind == Op::Add || E->Kind == Op::Subtract)) {
    accumulate(Sum, Of[0], Scale);
    accumulate(Sum, Of[1], E->Kind == Op::Add ? Scale : -Scale);
  } else if (Signed && E->Kind == Op::Multiply && constantOf(Of[0])) {
    accumulate(Sum, Of[1], Scale * Of[0]->Number);
  } else if (Signed && E->Kind == Op::Multiply && constantOf(Of[1])) {
    accumulate(Sum, Of[0], Scale * Of[1]->Number);
  } else {
    Sum.Terms[E] = Sum.Terms[E] + Scale;
    if (Sum.Terms[E] == 0)
      Sum.Terms.erase(E);
  }
}

Affine toAffine(Expr E) {
  Affine Sum;
  accumulate(Sum, E, 1);
  return Sum;
}

std::optional<int64_t> constantDifference(Expr A, Expr B) {
  Affine Sum = toAffine(A);
  accumulate(Sum, B, UINT64_MAX);
  if (!Sum.Terms.empty())
    return std::nullopt;
  return Sum.Constant;
}

} // namespace stencilc::ir
