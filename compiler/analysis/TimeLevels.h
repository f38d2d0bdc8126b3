// Where a linear region keeps its time levels, and its boundary conditions.
#ifndef STENCILC_ANALYSIS_TIMELEVELS_H
#define STENCILC_ANALYSIS_TIMELEVELS_H

#include "analysis/SymbolicGrid.h"

namespace stencilc::analysis {

/// A run of some steps on the symbolic grid.
struct ExecutionTrace {
  std::vector<SymbolicMemory> AtStepStart;
  /// A step by which the sweeps read no interior value of the initial memory.
  /// It is a multiple of the rotation's period.
  int Settled = 0;
};

ExecutionTrace recordTrace(const SymbolicGrid &Grid);

/// Finds the taps, the source and the storage. They are guessed from what the
/// sweeps read, and then validated: on the symbolic grid, the runtime's way of
/// skipping steps must leave every element as the loop does.
ir::Result<LinearForm> findTimeLevels(const SymbolicGrid &Grid,
                                      const ExecutionTrace &Trace);

} // namespace stencilc::analysis

#endif
