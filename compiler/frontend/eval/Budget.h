// A bound on the work that modelling one loop may take. It counts operations,
// not time, so that a loop is accepted or refused alike on every machine.
#ifndef STENCILC_FRONTEND_EVAL_BUDGET_H
#define STENCILC_FRONTEND_EVAL_BUDGET_H

#include "frontend/source/Refusals.h"

#include <cstdint>

namespace stencilc::frontend {

/// While it lives, `charge` subtracts from `Left`. `Loop` is the place that a
/// refusal points at.
class BudgetScope {
public:
  BudgetScope(int64_t &Left, const ir::Location &Loop)
      : Left(Left), Loop(Loop) {
    Current = this;
  }
  BudgetScope(const BudgetScope &) = delete;
  ~BudgetScope() { Current = nullptr; }

  /// Refuses once nothing is left.
  static void charge(int64_t Operations = 1) {
    if (!Current)
      return;
    Current->Left -= Operations;
    if (Current->Left < 0)
      refuse(
          refusal("limit", Current->Loop, "the loop is too large to analyse"),
          Rejection::Form::OutOfBudget);
  }

private:
  static inline const BudgetScope *Current = nullptr;
  int64_t &Left;
  const ir::Location &Loop;
};

} // namespace stencilc::frontend

#endif
