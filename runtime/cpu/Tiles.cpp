#include "cpu/Tiles.h"

#include "core/Team.h"

namespace stencilc::runtime {

static Int tileStages(const Instance &Inst, const stencilc_block &Block,
                      const Configuration &C, Range Steps, int Stages,
                      tiling::ThreadTimes &Times, Int Elapsed) try {
  return tiling::runTiles(
      Inst.Space, makeTiling(Inst.Space, C).after(Elapsed), Steps,
      [&](int Threads, FunctionRef<void()> Work) {
        onTeam(*Inst.Region, Threads, [&](int) { Work(); });
      },
      [&](Int Step, int Stage, const Box &Points, int Thread) {
        if (Stage < Stages)
          runKernel(Inst, Block, *Inst.update(Stage),
                    {Step, Points, 0, nullptr, Inst.Scratch.of(Thread)});
      },
      {&Times, currentLastCache});
} catch (const std::bad_alloc &) {
  return 0;
}

Int computeTiled(const Instance &Inst, const stencilc_block &Block,
                 const Configuration &C, Range Steps,
                 tiling::ThreadTimes &Times, Int Elapsed) {
  return tileStages(Inst, Block, C, Steps, Inst.Region->stage_count, Times,
                    Elapsed);
}

bool computeFirstStages(const Instance &Inst, const stencilc_block &Block,
                        const Configuration &C, Int Step, int Stages,
                        tiling::ThreadTimes &Times) {
  return tileStages(Inst, Block, C, {Step, Step + 1}, Stages, Times, 0) > 0;
}

} // namespace stencilc::runtime
