// One store as a weighted sum of the written cells that it loads.
#ifndef STENCILC_ANALYSIS_LINEARSTORE_H
#define STENCILC_ANALYSIS_LINEARSTORE_H

#include "analysis/LinearForm.h"

#include <map>

namespace stencilc::analysis {

/// Weights and source are as `weightLeaf` describes.
struct LinearStore {
  /// From each load of a written buffer to its weight.
  std::map<ir::Expr, ir::Expr, ir::ById> Weights;
  ir::Expr Source = nullptr;
  /// A weight that bounds each partial result, as a multiple of the largest
  /// cell, so that the runtime can rule out overflow. Null if no cell is
  /// loaded.
  ir::Expr Gain = nullptr;
};

/// Whether the expression loads from a buffer that the region writes.
bool readsState(const ir::Region &R, ir::Expr E);

/// A store with a condition keeps the cell's old value where that fails.
ir::Result<LinearStore> linearize(const ir::Region &R, const ir::Store &S);

} // namespace stencilc::analysis

#endif
