// The statements that a kernel runs at one point, or at one vector of points.
#ifndef STENCILC_CODEGEN_C_POINTWORK_H
#define STENCILC_CODEGEN_C_POINTWORK_H

#include "codegen/c/ScalarEmitter.h"

namespace stencilc::codegen {

/// What a kernel does with its stage's reductions; see `stencilc_stage`.
enum class Folding { None, AnyOrder, InOrder };

/// The new value of a reduction's running value, `Reduced`.
struct Update {
  int Reduction = 0;
  ir::Expr Next = nullptr;
  /// `Next` is instead a `float` to add to a running value in `double`.
  bool Widens = false;
};

struct PointWork {
  ir::Stage Stage; ///< Each conditional value selects on its condition.
  std::vector<Update> Updates;
  /// Terms of reductions that are not needed, but for what they leave in errno.
  std::vector<ir::Expr> Unused{};
};

PointWork workOf(const ir::Region &R, const ir::Stage &S, Folding How,
                 bool KeepsZeros);

/// `Value` folded into the running value of a reduction, in any order.
ir::Expr foldAnyOrder(const ir::Region &R, int Reduction, ir::Expr Value,
                      bool KeepsZeros);

/// Declares, before loops over the axes in `Later`, what they do not change.
void hoistWork(ScalarEmitter &Emitter, const ir::Region &R,
               const PointWork &Work, unsigned Later);

/// The names of a store's value and of its condition, if it has one.
struct HeldStore {
  std::string Value, Condition;
};

/// Makes every load of the point, and updates the reductions' running values.
std::vector<HeldStore> evaluateWork(ScalarEmitter &Emitter, Writer &Out,
                                    const ir::Region &R, const PointWork &Work);

void storeWork(ScalarEmitter &Emitter, const PointWork &Work,
               const std::vector<HeldStore> &Held);

} // namespace stencilc::codegen

#endif
