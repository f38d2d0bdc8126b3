// Loop fusion: which sweeps of a step share one loop along the rows.
#ifndef STENCILC_PLAN_LOOPFUSION_H
#define STENCILC_PLAN_LOOPFUSION_H

#include "plan/KernelShape.h"
#include "stencilc/region.h"

namespace stencilc::plan {

/// Consecutive stages, of which the first and the last are in the loop.
struct FusedLoop {
  int FirstStage = 0;
  std::vector<stencilc_fused_stage> Stages{};
  /// Its accesses leave out those that an earlier stage has made already.
  KernelShape Shape{};
};

/// Each stage trails the earlier ones by the least that keeps every dependence
/// pointing forwards along every axis (Manjikian and Abdelrahman, TPDS 1997):
///
///   h[x] -= e[x] - e[x-1];   =>   h[x] -= e[x] - e[x-1];
///   e[x] -= h[x+1] - h[x];        e[x-8] -= h[x-7] - h[x-8];
///
/// Along the rows a lag is whole cache lines. Stages are only fused if they
/// then stream through fewer rows.
std::vector<FusedLoop>
fuseLoops(const ir::Region &R,
          const std::vector<analysis::Parallelism> &Freedoms,
          const std::vector<KernelShape> &Shapes);

} // namespace stencilc::plan

#endif
