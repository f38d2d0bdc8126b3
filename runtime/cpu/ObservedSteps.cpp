#include "cpu/ObservedSteps.h"

#include "core/Update.h"
#include "cpu/Chain.h"
#include "cpu/Sweep.h"
#include "cpu/Tiles.h"

#include <new>

namespace stencilc::runtime {

bool hasTimeTiles(const HostState &Host) {
  const Configuration &Best = Host.Chosen.Best;
  return !Best.sweeps() && (!Best.Chained || Best.Tile[0] > 1);
}

Int tileObserved(HostState &Host, Range Steps, PartialResults *Partial,
                 WriteLog &Stores) try {
  const auto Compute = [&](const Instance &Inst, const stencilc_block &Block,
                           Int Step, int Stage, const Box &Points, int Thread) {
    stencilc_work Work = {Step, Points, 0, nullptr, Inst.Scratch.of(Thread)};
    const StageKernels &Own = Inst.Kernels.Stages[Stage];
    const stencilc_variant *Reducing =
        Own.AnyOrder ? Own.AnyOrder : Own.Tentative;
    if (Reducing && Partial && Partial->isWanted(Step)) {
      ReductionValues Values;
      Partial->start(Values);
      Work.reduced = Values.data();
      runKernel(Inst, Block, *Reducing, Work);
      Partial->add(Step, Thread, Values);
    } else if (Inst.update(Stage)) {
      runUpdate(Inst, Block, Stage, Work, Inst.Space.domainAt(Stage, Step));
    }
    if (!Stores.empty())
      Stores.record(Step, Stage, Points);
  };
  const Instance &Inst = Host.Inst;
  const Configuration &Best = Host.Chosen.Best;
  if (Best.Chained)
    return runChained(Inst, Best, Steps, Partial, [&](const auto &...Where) {
      Compute(Inst, Inst.Block, Where...);
    });
  // A step has the same boxes wherever the batches happen to end.
  return runTiled({Inst, Inst.Block, Best, Steps, Host.Continued + Steps.Lo,
                   Partial != nullptr, &Host.Log.Times, !Stores.empty()},
                  Compute);
} catch (const std::bad_alloc &) {
  return 0;
}

void countTiled(HostState &Host, Int Steps) {
  Record &Log = Host.Log;
  Log.Steps[*Host.Chosen.Best.Strategy] += Steps;
  if (Steps > Log.LongestSteps) {
    Log.LongestSteps = Steps;
    Log.Longest = Host.Chosen.Best;
  }
  Host.Meter.ran(Steps);
}

bool sweepObserved(HostState &Host, Int Step, stencilc_value *Reduced,
                   WriteLog &Stores) {
  const Instance &Inst = Host.Inst;
  const stencilc_region &Region = *Inst.Region;
  const SweepShape Shape = shapeOf(Host.Chosen.Sweep);
  ReductionValues Running{};
  const auto RunStage = [&](int Stage, bool InSourceOrder) {
    const StageKernels &Kernels = Inst.Kernels.Stages[Stage];
    const Box Points = Inst.Space.domainAt(Stage, Step);
    Box Deciding{};
    if (Reduced)
      reduceStage(Inst, Inst.Block, Shape, Step, Stage, Points,
                  InSourceOrder ? Kernels.inSourceOrder() : Kernels,
                  Running.data(), Deciding);
    else
      sweepStage(Inst, Inst.Block, Shape, Step, Stage, Points);
    Stores.record(Step, Stage, Points);
  };
  if (Reduced) {
    callAsProgram(0, Step, [&] {
      Region.control.reset(&Inst.Block, Step, Running.data());
    });
    if (!Host.Sums.runStep(Region, Running.data(), RunStage, [&] {
          return surelyGoesOn(Inst, Inst.Block, Step, Running.data());
        }))
      return false;
    std::copy_n(Running.begin(), Region.reduction_count, Reduced);
  } else {
    for (int Stage = 0; Stage < Region.stage_count; ++Stage)
      RunStage(Stage, false);
  }
  ++Host.Log.Steps[tiling::Sweep];
  return true;
}

} // namespace stencilc::runtime
