#include "cpu/Tiles.h"

#include "core/Team.h"

namespace stencilc::runtime {

Int computeTiled(const Instance &Inst, const stencilc_block &Block,
                 const Configuration &C, Range Steps,
                 tiling::ThreadTimes &Times, Int Elapsed) try {
  return tiling::runTiles(
      Inst.Space, makeTiling(Inst.Space, C).after(Elapsed), Steps,
      [&](int Threads, FunctionRef<void()> Work) {
        onTeam(*Inst.Region, Threads, [&](int) { Work(); });
      },
      [&](Int Step, int Stage, const Box &Points, int Thread) {
        runKernel(Inst, Block, *Inst.update(Stage),
                  {Step, Points, 0, nullptr, Inst.Scratch.of(Thread)});
      },
      {&Times, currentLastCache});
} catch (const std::bad_alloc &) {
  return 0;
}

} // namespace stencilc::runtime
