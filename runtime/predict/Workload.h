// The figures of a run that its speed depends on.
#ifndef STENCILC_RUNTIME_PREDICT_WORKLOAD_H
#define STENCILC_RUNTIME_PREDICT_WORKLOAD_H

#include "core/Instance.h"

namespace stencilc::runtime {

struct Workload {
  double Points = 0; ///< In the hull of the stages.
  double Bytes = 0;  ///< Of all arrays, for each of those points.
  double WrittenBytes = 0;
  // For one step:
  double CoreSeconds = 0;     ///< On one core, with all data in the cache.
  double DividingSeconds = 0; ///< The same without inverting divisions.
  double FusedSeconds = 0;    ///< The same with the fused loops that apply.
  double SerialSeconds = 0;   ///< The part in stages that cannot be shared.
  double SweptBytes = 0; ///< Loaded and stored if nothing stays in the cache.
  double Sweeps = 0;     ///< The points of all stages, over those of the hull.
  double Rows = 0;       ///< Runs of the innermost loop.
};

/// On one core, with all data in the cache. The variant may be null.
double secondsPerPoint(const Instance &Inst, int Stage,
                       const stencilc_variant *Variant);

/// What the fused loops of the region's packed step save in a step on one core,
/// where rows have so many points. That step must have the region's stages.
double savedByFusion(const Instance &Inst, const stencilc_region &Step,
                     Int Columns);

Workload measureWorkload(const Instance &Inst, Int Steps);

/// A run of steps whose configuration is to be chosen.
struct Problem : tiling::SizingProblem {
  Problem(const Instance &Inst, const Workload &Work, const Machine &Target,
          Int Steps, const Machine &Reference)
      : SizingProblem{Inst.Space,  Steps,  Work.Bytes,
                      Inst.Radius, Target, Reference},
        Inst(Inst), Work(Work) {}

  const Instance &Inst;
  const Workload &Work;
};

} // namespace stencilc::runtime

#endif
