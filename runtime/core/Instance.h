// A region bound to one set of parameters: its arrays, domains and kernels.
#ifndef STENCILC_RUNTIME_CORE_INSTANCE_H
#define STENCILC_RUNTIME_CORE_INSTANCE_H

#include "core/Boundary.h"
#include "core/Variants.h"
#include "core/WorkArrays.h"
#include "tiling/Strategy.h"

namespace stencilc::runtime {

using tiling::Configuration;
using tiling::Strategy;
using tiling::TileSizes;

struct SparsePoint {
  std::array<Int, MaxAxes> At{};
  Int Item = 0; ///< Its place in the stage's list.
};

/// The vectors keep their memory from one call of the entry to the next.
struct Instance {
  // From `bindRegion`.
  const stencilc_region *Region = nullptr;
  KernelSelection Kernels;
  /// The largest offset of an access to a written buffer, along each axis.
  std::array<int, MaxAxes> Radius{};

  /// The domain of a sparse stage is the hull of its points.
  tiling::IterationSpace Space;
  stencilc_block Block{};
  /// For each stage. Sorted along axis 0 where that axis is parallel.
  std::vector<std::vector<SparsePoint>> Points;
  std::vector<stencilc_array> Arrays;
  /// The run-time values that the access table refers to.
  std::vector<stencilc_value> AccessValues;
  std::vector<Box> Hulls; ///< Of each stage's points in all the steps.
  /// For each buffer, the hull of the elements that are accessed, of it or of a
  /// buffer that it is swapped with.
  std::vector<Box> Footprints;
  std::vector<stencilc_value> Carried;
  ScratchMemory Scratch;
  WorkMemory Work;
  bool Divides = false; ///< Whether to keep the source's divisions.
  /// Whether overrunning kernels may run. Any thread may clear it: see
  /// Update.h.
  mutable bool MayOverrun = false;

  std::span<const stencilc_stage> stages() const {
    return {Region->stages, static_cast<size_t>(Region->stage_count)};
  }
  std::span<const stencilc_buffer> buffers() const {
    return {Region->buffers, static_cast<size_t>(Region->buffer_count)};
  }
  std::span<const stencilc_access> accesses() const {
    return {Region->accesses.table,
            static_cast<size_t>(Region->accesses.count)};
  }
  /// The variant that computes a stage without its reductions, or null.
  const stencilc_variant *update(int Stage) const {
    const StageKernels &Own = Kernels.Stages[Stage];
    return Divides ? Own.Dividing : Own.Update;
  }
  Int valueOf(const stencilc_bound &Bound) const {
    return Bound.constant + (Bound.value ? AccessValues[Bound.value - 1].i : 0);
  }
  Index resolve(const stencilc_index &At) const {
    return {At.rule, At.offset, {valueOf(At.lo), valueOf(At.hi)}};
  }
};

/// The buffer whose storage `Buffer` has in the next step.
inline int successorOf(const stencilc_region &Region, int Buffer) {
  return Buffer + Region.buffers[Buffer].rotation;
}

/// Whether the stage's domain changes from step to step.
bool moves(const stencilc_stage &S);

/// Whether the strategy's configurations may be `Chained`.
inline bool allowsChains(const stencilc_region &Region, const Strategy &S) {
  return &S == &tiling::Rect && Region.tiling.chains;
}

/// Whether the strategy applies to the region's code.
bool appliesTo(const stencilc_region &Region, const Strategy &S);

// An instance is bound by the next three functions, in this order. Each may
// throw `std::bad_alloc`.

/// Selects the kernels, and reads what else depends on the region alone.
void bindRegion(Instance &Inst, const stencilc_region &Region);
/// Takes what the region's `bounds` gave, and finds the arrays and the points
/// of the sparse stages. The block must have its parameters.
void bindDomains(Instance &Inst, std::span<const Box> Bounds);
/// The same for a block that has its arrays already.
void bindStages(Instance &Inst, std::span<const Box> Bounds);
/// Finds the hull and the footprints of `Steps` steps.
void bindFootprints(Instance &Inst, Int Steps);

/// An instance that has no parameters or arrays, and so only serves to make
/// predictions. Each buffer's footprint is the space's hull.
Instance instanceOn(const stencilc_region &Region,
                    const tiling::IterationSpace &Space);

/// The hull of a stage's points over steps 0 to `Steps - 1`.
Box sweptHull(const Instance &Inst, int Stage, Int Steps);

/// The number of points that a stage has in a step.
double pointsIn(const Instance &Inst, int Stage, Int Step);

/// Whether a step with these reductions reaches a synchronisation point or
/// meets the convergence test, so that host code runs after it.
bool hostRunsAfter(const Instance &Inst, Int Step,
                   const stencilc_value *Reduced);

/// The most memory that `packed` may take: half of the loop's arrays, and 64
/// MB.
double packingLimit(const Instance &Inst);

/// Whether an optional stage has no points in this run.
bool hasAbsentStage(const Instance &Inst);

/// Whether the footprints grow with the number of steps.
bool growsWithTime(const Instance &Inst);

/// Whether the region's hyperplanes hold for these bounds, which only a
/// periodic axis can put in doubt.
bool hyperplanesHold(const Instance &Inst);

/// Whether the sweep, or a tiling along hyperplanes, applies to the code and to
/// these bounds.
bool canRun(const Instance &Inst, const Strategy &S);
/// The same for a configuration, which may be `Chained`.
bool canRun(const Instance &Inst, const Configuration &C);

/// Runs a variant on its stage's points in `Work.box`.
void runKernel(const Instance &Inst, const stencilc_block &Block,
               const stencilc_variant &Variant, const stencilc_work &Work);

} // namespace stencilc::runtime

#endif
