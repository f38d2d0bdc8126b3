// Runs the tiles of a graph on groups of threads.
#ifndef STENCILC_RUNTIME_TILES_SCHEDULER_H
#define STENCILC_RUNTIME_TILES_SCHEDULER_H

#include "tiles/Family.h"

namespace stencilc::runtime {

/// Seconds, summed over the threads.
struct Effort {
  double Computing = 0, Idle = 0;
};

/// Computes steps from `First`, without their reductions, and returns how many:
/// `Count`, or fewer if memory ran out. The tiles go on from where `Elapsed`
/// steps of the same tiling left them.
Int runTiles(const Run &R, const stencilc_block &Block, const Configuration &C,
             Int First, Int Count, Effort &Spent, Int Elapsed = 0);

} // namespace stencilc::runtime

#endif
