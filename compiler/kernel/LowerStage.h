// From a stage of a region to the loop nests of its kernels.
#ifndef STENCILC_KERNEL_LOWERSTAGE_H
#define STENCILC_KERNEL_LOWERSTAGE_H

#include "kernel/Function.h"
#include "plan/LoopFusion.h"

#include <set>

namespace stencilc::kernel {

/// What a kernel does with its stage's reductions.
enum class Reducing { None, AnyOrder, SourceOrder };

struct StageRequest {
  const ir::Region &Region;
  const ir::Stage &Stage;
  const plan::KernelShape &Shape;
  Reducing Reductions = Reducing::None;
  /// The sign of a maximum or a minimum that is zero must be the source's.
  bool KeepsZeros = false;
  std::set<int> Packed{}; ///< The buffers that are: see stencilc/packed.h.
  /// Their rows are interleaved. The region then has a second half of buffers,
  /// for the boundary cells of the first.
  bool Interleaves = false;
  int64_t Ghosts = 0;   ///< The vectors beyond each end of those rows.
  bool IsFused = false; ///< It stands for the sweeps of a fused loop.
};

/// A `stencilc_kernel` of that name, as plain loops round a Point, with the
/// schedule that the passes are to apply. If the schedule needs a scalar
/// fallback, that comes first.
std::vector<Function> lowerStage(const StageRequest &Request,
                                 const std::string &Name);

/// The same for the overrunning kernel of a shape that may have one.
Function lowerOverrunning(const StageRequest &Request, const std::string &Name);

/// The same for a fused loop, which has a Point for each of its sweeps.
/// `Shapes` are those of all the region's stages.
Function lowerFusedLoop(const ir::Region &R,
                        const std::vector<plan::KernelShape> &Shapes,
                        const plan::FusedLoop &Loop,
                        const std::set<int> &Packed, const std::string &Name);

} // namespace stencilc::kernel

#endif
