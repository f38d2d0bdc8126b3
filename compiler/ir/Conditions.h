// Reasoning about conditions, whatever their spelling.
#ifndef STENCILC_IR_CONDITIONS_H
#define STENCILC_IR_CONDITIONS_H

#include "ir/Expr.h"

namespace stencilc::ir {

using ExprTest = std::function<bool(Expr)>;

/// Whether `E` is an integer that can only be 0 or 1, by its form.
bool isBoolean(Expr E);

/// Whether `E` is not zero, with flags and negations pushed down to the
/// comparisons:
///
///   !((e < tol ? 1 : done) == 0)   =>   e < tol || done != 0
Expr asCondition(Expr E);

/// A condition that holds at least where `E` is not zero. It has only those
/// parts of `E` that pass `IsKnown`.
Expr possibly(Expr E, const ExprTest &IsKnown);

/// A condition that holds at least where the evaluation of `E` reaches a node
/// that passes `IsWanted`. It has only parts of `E` that pass `IsKnown`:
///
///   t % 10 == 0 ? sqrt(sum) : norm   =>   t % 10 == 0
Expr whenReaches(Expr E, const ExprTest &IsWanted, const ExprTest &IsKnown);

/// `A || B` for conditions without side effects, folded where either is
/// constant.
Expr anyOf(Expr A, Expr B);

} // namespace stencilc::ir

#endif
