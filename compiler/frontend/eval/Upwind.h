// Subscripts that the grid's values choose among a few neighbours, as in an
// upwind scheme. The read becomes a choice between reads:
//
//   u[flow[i] > 0 ? i - 1 : i]   =>   flow[i] > 0 ? u[i - 1] : u[i]
#ifndef STENCILC_FRONTEND_EVAL_UPWIND_H
#define STENCILC_FRONTEND_EVAL_UPWIND_H

#include "frontend/eval/Symbols.h"

namespace stencilc::frontend {

struct ChosenAddress {
  Expr Test = nullptr;
  Expr IfTrue = nullptr, IfFalse = nullptr;
};

/// Splits the address on one test, if a few such tests are all that it takes
/// from the grid's values. The two parts may split further.
std::optional<ChosenAddress> splitAddress(Expr Address, SymbolTable &Symbols);

} // namespace stencilc::frontend

#endif
