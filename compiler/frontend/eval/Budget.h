// A bound on the work that modelling one loop may take. It counts operations,
// not time, so that a loop is accepted or refused alike on every machine.
#ifndef STENCILC_FRONTEND_EVAL_BUDGET_H
#define STENCILC_FRONTEND_EVAL_BUDGET_H

#include "frontend/source/Refusals.h"

#include <algorithm>
#include <cstdint>

namespace stencilc::frontend {

/// While it lives, `charge` subtracts from `Left`. `Loop` is the place that a
/// refusal points at.
class BudgetScope {
public:
  BudgetScope(int64_t &Left, const ir::Location &Loop)
      : Left(Left), AtStart(Left), Loop(Loop) {
    Current = this;
  }
  BudgetScope(const BudgetScope &) = delete;
  ~BudgetScope() { Current = nullptr; }

  /// Refuses once nothing is left.
  static void charge(int64_t Operations = 1) {
    if (!Current)
      return;
    Current->Used += Operations;
    Current->Left = Current->AtStart - Current->Used / Current->Discount;
    if (Current->Left < 0)
      refuse(
          refusal(
              Obstacle::LongStep, Current->Loop,
              "this is too long to analyse, or has too many run-time options"),
          Rejection::Form::OutOfBudget);
  }

  /// A long step may take time in proportion to its effects on memory. So this
  /// scope's operations, past and future, count for that much less.
  static void allowFor(size_t Effects) {
    constexpr int64_t UsualEffects = 32, MostDiscount = 64;
    if (Current)
      Current->Discount = std::clamp<int64_t>(Effects / UsualEffects,
                                              Current->Discount, MostDiscount);
  }

private:
  static inline const BudgetScope *Current = nullptr;
  int64_t &Left;
  const int64_t AtStart;
  // Scopes are declared `const`.
  mutable int64_t Used = 0, Discount = 1;
  const ir::Location &Loop;
};

} // namespace stencilc::frontend

#endif
