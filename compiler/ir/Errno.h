// The errors that calls of math.h report in `errno`.
#ifndef STENCILC_IR_ERRNO_H
#define STENCILC_IR_ERRNO_H

#include "ir/Expr.h"

namespace stencilc::ir {

enum MathError : unsigned { DomainError = 1, RangeError = 2 };

/// The errors that the node itself can report, and that any node under `Roots`
/// can.
unsigned errorsOf(Expr N);
unsigned errorsUnder(const std::vector<Expr> &Roots);

/// Whether `E` is a NaN or at least zero, by its form.
bool isNeverNegative(Expr E);

/// C's comma: `Value`, once `Call` has been evaluated for its errors.
Expr after(Expr Call, Expr Value);
bool isAfter(Expr N);

} // namespace stencilc::ir

#endif
