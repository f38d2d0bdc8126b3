// Where a linear region keeps its levels, and what its walls do.
#ifndef STENCILC_ANALYSIS_LEVELMODEL_H
#define STENCILC_ANALYSIS_LEVELMODEL_H

#include "analysis/ModelGrid.h"

namespace stencilc::analysis {

/// A run of the model: the memory at the top of each step.
struct History {
  std::vector<Memory> Tops;
  /// A step by which the start no longer shows; a multiple of the rotation.
  int Settled = 0;
};

History recordHistory(const ModelGrid &Model);

/// Finds the taps, the source and the storage. They are guessed from what the
/// sweeps read, and then proved: on the model, the runtime's way of skipping
/// steps must leave every cell as the loop does.
ir::Result<LinearForm> findLevels(const ModelGrid &Model, const History &Run);

} // namespace stencilc::analysis

#endif
