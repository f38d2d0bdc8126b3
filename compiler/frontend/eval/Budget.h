// A bound on the work that modelling one loop may take. It counts operations,
// not time, so that a loop is accepted or refused alike on every machine.
#ifndef STENCILC_FRONTEND_EVAL_BUDGET_H
#define STENCILC_FRONTEND_EVAL_BUDGET_H

#include <cstdint>

namespace stencilc::frontend {

struct OutOfBudget {};

/// While it lives, `charge` draws on `Left`.
class BudgetScope {
public:
  explicit BudgetScope(int64_t &Left) { Current = &Left; }
  BudgetScope(const BudgetScope &) = delete;
  ~BudgetScope() { Current = nullptr; }

  /// Throws `OutOfBudget` once nothing is left.
  static void charge(int64_t Operations = 1) {
    if (!Current)
      return;
    *Current -= Operations;
    if (*Current < 0)
      throw OutOfBudget{};
  }

private:
  static inline int64_t *Current = nullptr;
};

} // namespace stencilc::frontend

#endif
