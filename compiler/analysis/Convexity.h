// Whether a loop that goes on for two values of a sum goes on between them.
#ifndef STENCILC_ANALYSIS_CONVEXITY_H
#define STENCILC_ANALYSIS_CONVEXITY_H

#include "ir/Expr.h"

namespace stencilc::analysis {

/// Whether `Condition` is false on an interval of the reduction `Number` if it
/// is false at both ends, all else being equal. The interval excludes zero.
///
///   sqrt(sum / n) < tol || sum > 1e10   has this property
///   fabs(sum - target) < tol            does not
bool isFalseBetween(ir::Expr Condition, int Number);

} // namespace stencilc::analysis

#endif
