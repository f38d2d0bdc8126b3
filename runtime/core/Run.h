// A region bound to one set of parameters.
#ifndef STENCILC_RUNTIME_CORE_RUN_H
#define STENCILC_RUNTIME_CORE_RUN_H

#include "core/Box.h"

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
  bool Divides = false; ///< Whether the region's dividing stages run.

  std::span<const stencilc_stage> stages() const {
    return {Divides ? Region->dividing_stages : Region->stages,
            static_cast<size_t>(Region->stage_count)};
  }
};

/// Takes what the region's `bounds` gave, and locates the sparse points.
void bindDomains(Run &R, std::span<const Box> Bounds);

/// Finds the arrays, and what `Steps` steps touch of them.
void bindArrays(Run &R, Int Steps);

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

/// Runs one of a stage's kernels on the stage's points in `Work.box`.
void runKernel(const Run &R, const stencilc_block &Block, int Stage,
               stencilc_kernel *Kernel, const stencilc_work &Work);

} // namespace stencilc::runtime

#endif
