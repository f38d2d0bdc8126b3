// Runs a region's kernels in the tiling library's tiles.
#ifndef STENCILC_RUNTIME_CPU_TILES_H
#define STENCILC_RUNTIME_CPU_TILES_H

#include "core/Instance.h"
#include "tiling/Scheduler.h"

namespace stencilc::runtime {

/// Computes steps without their reductions, and returns how many: all, or fewer
/// if memory ran out. The tiles go on from where `Elapsed` steps of the same
/// tiling left them.
Int computeTiled(const Instance &Inst, const stencilc_block &Block,
                 const Configuration &C, Range Steps,
                 tiling::ThreadTimes &Times, Int Elapsed = 0);

/// Computes the first `Stages` stages of one step, in tiles one step high.
/// Returns false if memory ran out, and nothing was computed.
bool computeFirstStages(const Instance &Inst, const stencilc_block &Block,
                        const Configuration &C, Int Step, int Stages,
                        tiling::ThreadTimes &Times);

} // namespace stencilc::runtime

#endif
