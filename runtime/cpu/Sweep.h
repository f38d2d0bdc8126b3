// Steps one at a time, blocked in space and shared among threads.
#ifndef STENCILC_RUNTIME_CPU_SWEEP_H
#define STENCILC_RUNTIME_CPU_SWEEP_H

#include "core/Instance.h"

namespace stencilc::runtime {

struct SweepShape {
  int Threads = 1;
  std::array<Int, MaxAxes> Block = {Unbounded, Unbounded, Unbounded};
};

inline SweepShape shapeOf(const Configuration &C) {
  return {C.Threads, {C.Tile[1], C.Tile[2], C.Tile[3]}};
}

/// Computes steps `First` to `First + Count - 1`, without their reductions.
void sweep(const Instance &Inst, const stencilc_block &Block,
           const SweepShape &Shape, Int First, Int Count);

/// Computes some points of one stage of a step, without its reductions.
void sweepStage(const Instance &Inst, const stencilc_block &Block,
                const SweepShape &Shape, Int Step, int Stage,
                const Box &Points);

/// The same, and updates the reductions with the first of `Kernels` that gives
/// the right result. That does not depend on the number of threads. `Deciding`
/// becomes the part of the grid that changed the reduction of the convergence
/// look-ahead, if one did.
void reduceStage(const Instance &Inst, const stencilc_block &Block,
                 const SweepShape &Shape, Int Step, int Stage,
                 const Box &Points, const StageKernels &Kernels,
                 stencilc_value *Reduced, Box &Deciding);

/// The value that a part of a sum starts from.
stencilc_value identityOf(const stencilc_reduction &Reduction);

/// Combines the result for a later part of the grid with the running value.
void combineInto(const stencilc_reduction &Reduction, stencilc_value Value,
                 stencilc_value &Running);

} // namespace stencilc::runtime

#endif
