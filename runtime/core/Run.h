// A region bound to one set of parameters.
#ifndef STENCILC_RUNTIME_CORE_RUN_H
#define STENCILC_RUNTIME_CORE_RUN_H

#include "core/Boundary.h"
#include "core/Variants.h"

#include <array>
#include <span>
#include <vector>

namespace stencilc::runtime {

struct SparsePoint {
  std::array<Int, MaxAxes> At{};
  Int Item = 0;
};

/// The vectors keep their memory from one call of the entry to the next.
struct Run {
  const stencilc_region *Region = nullptr;
  stencilc_block Block{};
  /// In step 0. That of a sparse stage is the hull of its points.
  std::vector<Box> Domains;
  /// For each stage. Sorted along axis 0 where that axis is parallel.
  std::vector<std::vector<SparsePoint>> Points;
  std::vector<stencilc_array> Arrays;
  /// For each buffer, the coordinates that it or its storage is touched at.
  std::vector<Box> Reach;
  std::vector<stencilc_value> Carried;
  Box Hull{}; ///< Of every stage's points in every step.
  Box Rings{};
  /// The values that the access table refers to.
  std::vector<stencilc_value> AccessValues;

  // These depend on the region alone.
  KernelSelection Kernels;
  /// The largest offset of an access to a written buffer, along each axis.
  std::array<int, MaxAxes> Radius{};
  stencilc_hyperplane Rising[MaxAxes]{}, Falling[MaxAxes]{}, Oblique[4]{};

  ScratchMemory Scratch;
  bool Divides = false; ///< Whether to keep the source's divisions.

  std::span<const stencilc_stage> stages() const {
    return {Region->stages, static_cast<size_t>(Region->stage_count)};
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

/// Selects the region's kernels, and reads its other tables.
void bindRegion(Run &R, const stencilc_region &Region);

/// Takes what the region's `bounds` gave, and locates the sparse points.
void bindDomains(Run &R, std::span<const Box> Bounds);

/// Finds what `Steps` steps access of each buffer.
void bindFootprints(Run &R, Int Steps);

inline Box domainAt(const Run &R, int Stage, Int Step) {
  Box Domain = R.Domains[Stage];
  const stencilc_stage &S = R.Region->stages[Stage];
  for (int Axis = 0; Axis < MaxAxes; ++Axis) {
    Domain.lo[Axis] += S.lo_per_step[Axis] * Step;
    Domain.hi[Axis] += S.hi_per_step[Axis] * Step;
  }
  return Domain;
}

/// The hull of a stage's points over steps 0 to `Steps - 1`.
Box sweptHull(const Run &R, int Stage, Int Steps);

/// The points that a stage has in a step.
double pointsIn(const Run &R, int Stage, Int Step);

/// Whether the stage's domain changes from step to step.
bool moves(const stencilc_stage &S);

/// Whether the region's faces hold for these bounds, which only a ring can
/// put in doubt.
bool facesHold(const Run &R);

/// Runs a variant on its stage's points in `Work.box`.
void runKernel(const Run &R, const stencilc_block &Block,
               const stencilc_variant &Variant, const stencilc_work &Work);

} // namespace stencilc::runtime

#endif
