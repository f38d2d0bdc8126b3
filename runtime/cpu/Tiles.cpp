#include "cpu/Tiles.h"

#include "core/StageFuser.h"
#include "core/Team.h"
#include "core/Update.h"

namespace stencilc::runtime {

static Int runInPlace(const TiledRun &Run, TileKernel Compute) try {
  tiling::IterationSpace Space = Run.Inst.Space;
  if (Run.Reduces)
    Space.Omitted.clear();
  std::vector<StageFuser> Fusers;
  const auto Finish = [&](int Thread) { Fusers[Thread].finish(); };
  tiling::SchedulerOptions Options{Run.Times, currentLastCache};
  if (Run.OnlyUpdates && !Run.Inst.Kernels.Loops.empty()) {
    Fusers = makeFusers(Run.Inst, Run.Block, Run.Setting.Threads);
    Options.Finish = Finish;
  }
  return tiling::runTiles(
      Space, makeTiling(Space, Run.Setting).after(Run.Elapsed), Run.Steps,
      [&](int Threads, FunctionRef<void()> Work) {
        onTeam(*Run.Inst.Region, Threads, [&](int) { Work(); });
      },
      [&](Int Step, int Stage, const Box &Points, int Thread) {
        if (Fusers.empty())
          Compute(Run.Inst, Run.Block, Step, Stage, Points, Thread);
        else
          Fusers[Thread].add(Step, Stage, Points);
      },
      Options);
} catch (const std::bad_alloc &) {
  return 0;
}

Int runTiled(const TiledRun &Run, TileKernel Compute) {
  if (!Run.Setting.Strategy->Packs || Run.IsObserved)
    return runInPlace(Run, Compute);
  if (Run.Reduces) {
    const Int Packed = mayReducePacked(Run.Inst) ? runPacked(Run, Compute) : 0;
    return Packed ? Packed : runInPlace(Run, Compute);
  }
  if (!Run.Inst.Region->packing->is_fused)
    return runPacked(Run, Compute);
  // Whoever computes the steps that are left restores the temporaries.
  TiledRun Fused = Run, Last = Run;
  Last.Steps.Lo += (Run.Steps.size() - 1) / 2 * 2;
  Fused.Steps.Hi = Last.Steps.Lo;
  const Int Done = Fused.Steps.empty() ? 0 : runPacked(Fused, Compute);
  return Done < Fused.Steps.size() ? Done : Done + runInPlace(Last, Compute);
}

static void update(const Instance &Inst, const stencilc_block &Block, Int Step,
                   int Stage, const Box &Points, int Thread) {
  runUpdate(Inst, Block, Stage,
            {Step, Points, 0, nullptr, Inst.Scratch.of(Thread)},
            Inst.Space.domainAt(Stage, Step));
}

Int computeTiled(const Instance &Inst, const stencilc_block &Block,
                 const Configuration &C, Range Steps,
                 tiling::ThreadTimes &Times, Int Elapsed) {
  return runTiled({.Inst = Inst,
                   .Block = Block,
                   .Setting = C,
                   .Steps = Steps,
                   .Elapsed = Elapsed,
                   .Times = &Times,
                   .OnlyUpdates = true},
                  [](const auto &...Arguments) { update(Arguments...); });
}

bool computeFirstStages(const Instance &Inst, const stencilc_block &Block,
                        const Configuration &C, Int Step, int Stages,
                        tiling::ThreadTimes &Times) {
  return runInPlace({Inst, Block, C, {Step, Step + 1}, 0, false, &Times},
                    [&](const Instance &, const stencilc_block &, Int,
                        int Stage, const Box &Points, int Thread) {
                      if (Stage < Stages)
                        update(Inst, Block, Step, Stage, Points, Thread);
                    }) > 0;
}

} // namespace stencilc::runtime
