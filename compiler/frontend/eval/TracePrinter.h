// Traces as text, for --dump-ir-after=evaluate. A name stands for the scalar's
// value at the top of the step, `i0` and `i1` count the sweeps from the outside
// in, and addresses are printed as in TreePrinter.h:
//
//   for i0 in [1, n - 1)
//     v[i0] = (u[i0 - 1] + u[i0 + 1]) / 2.0
//   next t = t + 1
//   continue if t + 1 < steps
//
// Conversions between integer types are left out.
#ifndef STENCILC_FRONTEND_EVAL_TRACEPRINTER_H
#define STENCILC_FRONTEND_EVAL_TRACEPRINTER_H

#include "frontend/eval/Trace.h"

namespace stencilc::frontend {

/// A long expression is cut short.
std::string printValue(Expr Value, const SymbolTable &Symbols);
std::string printAssumptions(const Assumptions &Assumed,
                             const SymbolTable &Symbols);
std::string printTrace(const Trace &Step, const SymbolTable &Symbols);

} // namespace stencilc::frontend

#endif
