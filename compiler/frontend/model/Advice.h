// What an attempt that builds no region can recommend for the next one.
#ifndef STENCILC_FRONTEND_MODEL_ADVICE_H
#define STENCILC_FRONTEND_MODEL_ADVICE_H

#include "frontend/eval/Trace.h"

namespace stencilc::frontend {

/// Build one version of the loop for each of some values of a scalar, or for
/// each outcome of a test. The call site then chooses among the versions.
struct Specialisation {
  Expr What = nullptr;
  std::vector<Expr> Values; ///< Empty if `What` is a test.
  ir::RejectReason Why;     ///< What the user is told if that cannot be done.
};

/// Evaluate the step again under these assumptions, or else specialise.
using Advice = std::variant<Assumptions, Specialisation>;

} // namespace stencilc::frontend

#endif
