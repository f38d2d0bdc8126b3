#include "packed/PackedRun.h"

#include "core/Team.h"
#include "packed/InterleavedRing.h"
#include "packed/InterleavedStrips.h"
#include "packed/TileMemory.h"

#include <deque>

namespace stencilc::runtime {

/// Makes each level of the wavefront along the rows trail the one before by
/// whole vectors, so that its blocks start and end on aligned ones. A level
/// trails any earlier one by no less than it did, so the cuts stay legal.
static void alignWavefront(const PackedStep &Step, tiling::TileDimension &Front,
                           std::vector<int> &Shifts) {
  const tiling::Hyperplane Plain = Front.Plane;
  const auto Whole = [&](Int Columns) {
    return ceilDiv(Columns, Step.Lanes) * Step.Lanes;
  };
  const int Stages = Step.Inst.Region->stage_count;
  Int Lag = 0;
  for (int Stage = 0; Stage < Stages; ++Stage) {
    Shifts.push_back(Lag);
    Lag += Whole(
        tiling::offsetOf(Plain, Stage + 1 == Stages, (Stage + 1) % Stages) -
        tiling::offsetOf(Plain, 0, Stage));
  }
  Front.Plane.per_step = Lag;
  Front.Plane.shifts = Shifts.data();
  Front.Span = Whole(Front.Span);
  Front.Origin = Step.AlignedColumn;
}

static Int runPackedTiles(const TiledRun &Run, PackedStep &Step,
                          TileKernel Compute) {
  tiling::IterationSpace &Space = Step.Inst.Space;
  if (Run.Reduces)
    Space.Omitted.clear();
  tiling::Tiling T = makeTiling(Space, Run.Setting);
  std::vector<int> Shifts;
  if (tiling::firstAxisOf(T.Wavefronts.back().Plane) == Space.axes() - 1)
    alignWavefront(Step, T.Wavefronts.back(), Shifts);
  T = T.after(Run.Elapsed);

  const Int Height = mostBoxes(Space, T, Run.Steps.size()) / Space.stages();
  const size_t Bytes = PackedTile::mostBytes(Step, T, Height);
  TileMemory Memory(Bytes, T.Threads, packingLimit(Run.Inst));
  std::deque<PackedTile> Tiles;
  for (int Thread = 0; Thread < T.Threads; ++Thread)
    Tiles.emplace_back(Step, T, Height, Thread, Run.OnlyUpdates);
  std::vector<char *> Blocks(T.Threads);
  return tiling::runWholeTiles(
      Space, T, Run.Steps,
      [&](int Threads, FunctionRef<void()> Work) {
        Memory.releaseClaims();
        std::ranges::fill(Blocks, nullptr);
        onTeam(*Run.Inst.Region, Threads, [&](int) { Work(); });
      },
      [&](tiling::TileWalker &Walker, Int FirstStep, int Thread) {
        if (!Blocks[Thread])
          Blocks[Thread] = Memory.claim();
        Tiles[Thread].run(Walker, FirstStep, {Blocks[Thread], Bytes}, Compute);
      },
      {Run.Times});
}

bool mayReducePacked(const Instance &Inst) {
  const stencilc_region &Step = Inst.Region->packing->step;
  return std::ranges::count(std::span(Step.variants, Step.variant_count),
                            STENCILC_ANY_ORDER, &stencilc_variant::reductions);
}

Int runPacked(const TiledRun &Run, TileKernel Compute) try {
  PackedStep Step(Run.Inst, Run.Block, Run.Steps, Run.Setting.Threads);
  const tiling::IterationSpace &Space = Step.Inst.Space;
  if (!hyperplanesHold(Step.Inst) || isEmpty(Space.Hull) ||
      !mayCopyFootprints(Run.Inst, Step, Run.Steps.Hi))
    return 0;
  if (!Step.Packing.interleaved_bytes)
    return runPackedTiles(Run, Step, Compute);
  // A window passes over the columns between its uses: see SlideWindows.cpp.
  if (Space.extent(Space.axes() - 1) < 2)
    return 0;
  return Space.axes() == 1 ? runStrips(Run, Step) : runRing(Run, Step);
} catch (const std::bad_alloc &) {
  return 0;
}

} // namespace stencilc::runtime
