// A region's description for the runtime, without its functions. The kernel
// unit prints it, and `explain` and the plot hand it to the runtime directly.
#ifndef STENCILC_PLAN_DESCRIPTOR_H
#define STENCILC_PLAN_DESCRIPTOR_H

#include "core/Run.h"
#include "plan/KernelShape.h"
#include "plan/Plan.h"

namespace stencilc::plan {

/// Points into itself and into the plan.
struct Descriptor {
  explicit Descriptor(const Plan &P);
  Descriptor(const Descriptor &) = delete;

  stencilc_region Region{};
  std::vector<stencilc_stage> Stages;
  /// Without multiplicative inversion; empty where that does not apply.
  std::vector<stencilc_stage> DividingStages;
  std::vector<KernelShape> DividingShapes;
  std::vector<stencilc_buffer> Buffers;
  std::vector<stencilc_scalar> ElementTypes;
  std::vector<stencilc_reduction> Reductions;
  std::vector<stencilc_pause> SyncPoints;
  /// The conditions of `SyncPoints`, which are those that test no reduction.
  std::vector<ir::Expr> SyncPointConditions;
  /// For each of them, the `host_read` bit that it waits for, or 0.
  std::vector<uint64_t> SyncPointBits;
};

/// The `stencilc_held::host_read` of one of a region's host reads. Those past
/// the width of the mask share its last bit.
inline uint64_t hostReadBit(size_t Number) {
  return uint64_t{1} << std::min<size_t>(Number, 63);
}

/// A run on an imagined grid, whose kernels do nothing: every stage
/// covers it, except along an axis on which the stage is an edge.
runtime::Run imagineRun(const Plan &P, const Descriptor &D,
                        const std::vector<int64_t> &Grid);

} // namespace stencilc::plan

#endif
