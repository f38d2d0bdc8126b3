// One attempt to turn a trace into a region. The trace was made under some
// assumptions, and modelling may show that others would do better:
//
//   u[0] = u[1];          The first trace takes u[0] and u[1] for scalars.
//   for (i...) u[i] ...   The sweep shows that u is a grid, so the outcome is
//                         new assumptions, in which u is an array.
#ifndef STENCILC_FRONTEND_MODEL_ATTEMPT_H
#define STENCILC_FRONTEND_MODEL_ATTEMPT_H

#include "frontend/model/Advice.h"
#include "frontend/model/Model.h"

namespace stencilc::frontend {

using Outcome = std::variant<Version, Advice, Rejection>;

struct Attempt {
  const Node &Code; ///< A Loop node, or a statement that is taken on its own.
  Span Whole;       ///< The text that the call site will enclose.
  const Assumptions &Assumed;
  /// Whether a condition that a kernel could test may get versions instead.
  bool MaySpecialise = true;
};

/// `Step` is the trace of the attempt's code under its assumptions.
Outcome modelTrace(const Attempt &Current, Trace Step, SymbolTable &Symbols);

} // namespace stencilc::frontend

#endif
