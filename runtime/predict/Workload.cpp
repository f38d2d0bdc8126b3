#include "predict/Workload.h"

#include "core/StageFuser.h"

namespace stencilc::runtime {

/// A core issues about two operations, or one and a half accesses, in a cycle.
double secondsPerPoint(const Instance &Inst, int Stage,
                       const stencilc_variant *Variant) {
  const stencilc_stage &S = Inst.stages()[Stage];
  const stencilc_cost Cost = Variant ? Variant->cost : stencilc_cost{};
  constexpr double Cycle = 0.45e-9, ChainedCycles = 3;
  const double Cycles =
      std::max({Cost.operations / 2.0, Cost.accesses / 1.5, 1.0});
  if (Cost.lane_bytes)
    return Cycle * Cycles * Cost.lane_bytes / Inst.Region->vector_bytes;
  return Cycle * Cycles *
         (S.parallel_axes || Cost.rows > 1 ? 1 : ChainedCycles);
}

static double savedByLoop(const Instance &Inst, const stencilc_region &Step,
                          const stencilc_variant &Loop, Int Columns) {
  if (!suitsFusion(Inst, Loop, Columns))
    return 0;
  constexpr double PeeledVectors = 3;
  const int First = Loop.first_stage;
  double Alone = 0;
  for (const stencilc_variant &Each :
       std::span(Step.variants, Step.variant_count))
    if (const int Place = Each.first_stage - First;
        Each.stage_count == 1 && Range{0, Loop.stage_count}.holds(Place) &&
        Loop.fused[Place].is_in_loop && !Each.keeps_divisions &&
        Each.reductions == STENCILC_NO_REDUCTIONS)
      Alone += secondsPerPoint(Inst, First, &Each);
  const double Peeled = PeeledVectors * Inst.Region->vector_bytes /
                        Loop.cost.lane_bytes / Columns;
  return pointsIn(Inst, First, 0) *
         std::max(0.0,
                  Alone * (1 - Peeled) - secondsPerPoint(Inst, First, &Loop));
}

double savedByFusion(const Instance &Inst, const stencilc_region &Step,
                     Int Columns) {
  double Saved = 0;
  for (const stencilc_variant &Each :
       std::span(Step.variants, Step.variant_count))
    if (Each.stage_count > 1)
      Saved += savedByLoop(Inst, Step, Each, Columns);
  return Saved;
}

Workload measureWorkload(const Instance &Inst, Int Steps) {
  const stencilc_region &Region = *Inst.Region;
  Workload W{.Points = std::max(1.0, pointsIn(Inst.Space.Hull))};
  for (int Buffer = 0; Buffer < Region.buffer_count; ++Buffer) {
    const stencilc_buffer &B = Region.buffers[Buffer];
    const double Bytes =
        B.element_size * (1.0 + B.step_hi - B.step_lo) *
        std::min(1.0, pointsIn(Inst.Footprints[Buffer]) / W.Points);
    W.Bytes += Bytes;
    W.WrittenBytes += B.written ? Bytes : 0;
  }
  W.Bytes = std::max(W.Bytes, 1.0);
  for (int Stage = 0; Stage < Region.stage_count; ++Stage) {
    const stencilc_stage &S = Region.stages[Stage];
    const double Points = pointsIn(Inst, Stage, moves(S) ? Steps / 2 : 0);
    const StageKernels &Kernels = Inst.Kernels.Stages[Stage];
    const stencilc_variant *Usual =
        Kernels.Update ? Kernels.Update : Kernels.reducing();
    const double Bytes = Usual ? Usual->cost.bytes : 0;
    const double Seconds = Points * secondsPerPoint(Inst, Stage, Usual);
    W.CoreSeconds += Seconds;
    W.Sweeps += Points / W.Points;
    if (Inst.Kernels.MayDivide)
      W.DividingSeconds +=
          Points * secondsPerPoint(Inst, Stage,
                                   Kernels.Dividing ? Kernels.Dividing : Usual);
    W.SerialSeconds += S.parallel_axes ? 0 : Seconds;
    // The written array goes back to memory too: half as much again, or less.
    W.SweptBytes += Points * (Bytes + std::min(Bytes / 2.0, 8.0));
    W.Rows += Points / std::max(1LL, extentOf(Inst.Space.Domains[Stage],
                                              Region.axes - 1));
  }
  double Saved = 0;
  for (const stencilc_variant *Loop : Inst.Kernels.Loops)
    if (alignedColumnOf(Inst, *Loop))
      Saved +=
          savedByLoop(Inst, Region, *Loop, Inst.Space.extent(Region.axes - 1));
  W.FusedSeconds = W.CoreSeconds - std::min(Saved, W.CoreSeconds / 2);
  return W;
}

} // namespace stencilc::runtime
