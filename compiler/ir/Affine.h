// Integer expressions as sums of multiples of opaque terms.
#ifndef STENCILC_IR_AFFINE_H
#define STENCILC_IR_AFFINE_H

#include "ir/Expr.h"

#include <map>

namespace stencilc::ir {

struct Affine {
  std::map<Expr, int64_t, ById> Terms; ///< No coefficient is zero.
  int64_t Constant = 0;
};

/// Looks through signed sums, constant multiples and widening conversions,
/// which cannot wrap. Anything else is a term.
Affine toAffine(Expr E);

/// `A - B`, if it is the same for all values of the terms.
std::optional<int64_t> constantDifference(Expr A, Expr B);

} // namespace stencilc::ir

#endif
