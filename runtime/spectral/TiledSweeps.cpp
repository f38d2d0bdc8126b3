// Tiles cut only the grid's outermost axis, into slabs: the planes of a 3-D
// grid, the rows of a 2-D one, or the segments of a line. The tiling library
// sees a 2-D space of slabs and the points in a slab. Its second axis has no
// hyperplane, and so stays whole.
#include "spectral/TiledSweeps.h"

#include "tiling/Scheduler.h"
#include "tiling/Strategy.h"

namespace stencilc::spectral {

/// The number of slabs, on each side, that the update of a slab may read.
static int slabRadius(const Problem &P) {
  if (!isLine(P))
    return std::max<int>(1, radius(P, P.FirstAxis));
  // The last segment is the shortest.
  const Segments All(P.Extent);
  return 1 + radius(P, 2) / All[All.count() - 1].Length;
}

/// Each thread needs a diamond that is a few sweeps tall, with enough cells to
/// repay the synchronisation.
static int threadsFor(const Problem &P, int64_t Slabs, int64_t Sweeps) {
  constexpr int64_t LeastCells = 2048;
  const int64_t Cells = volume(P.Extent);
  return std::clamp<int64_t>(
      std::min({Slabs / slabRadius(P) / 4, Cells / LeastCells,
                Cells * Sweeps / CellsPerThread}),
      1, P.Team.Threads);
}

/// Tiles are sized for a typical processor. Asking hwloc for the real caches
/// would take longer than many a call of this library.
static runtime::Machine typicalMachine() { return {.LastCache = 32 << 20}; }

/// Diamonds with a wavefront inside.
static tiling::Configuration configurationFor(const Problem &P,
                                              const tiling::SizingProblem &Grid,
                                              int Threads) {
  // A wavefront keeps only half of a diamond's width in use, so the diamond can
  // be twice as wide as usual. The usual depth of a wavefront is meant for
  // rows, and planes are much larger.
  const tiling::Scales Scale = {.Width = 2,
                                .Depth = P.FirstAxis == 0 ? 0.25 : 1};
  return tiling::withSizes({Grid, {}, Scale},
                           {tiling::findStrategy("partial-diamond"), Threads});
}

void runTiledSweeps(const Problem &P, const Job &Work, double BytesPerPoint,
                    int64_t First, int64_t Count, SweepKernel Compute) {
  const Point Whole = {P.Extent[0], P.Extent[1], Segments(P.Extent).perRow()};
  const int64_t Slabs = Whole[P.FirstAxis], Cells = volume(P.Extent);
  const int Threads = threadsFor(P, Slabs, Count);
  const runtime::Machine Host = typicalMachine();
  // Tiles gain nothing for one thread on a grid that stays in its cache.
  if (Threads == 1 && Cells * BytesPerPoint <= Host.SecondCache) {
    Work.poll();
    for (int64_t Sweep = First; Sweep < First + Count; ++Sweep)
      Compute(Sweep, {}, Whole, 0);
    return;
  }

  const int Radius = slabRadius(P);
  const tiling::Hyperplane Legal[] = {{Radius, {1}, {}, nullptr},
                                      {Radius, {-1}, {}, nullptr}};
  const runtime::Box Points = {{0, 0, 0}, {Slabs, Cells / Slabs, 1}};
  const tiling::IterationSpace Space{
      {2, Legal, {isPeriodic(P, P.FirstAxis)}}, {Points}, Points, Points};
  const tiling::Configuration Sizes = configurationFor(
      P, {Space, Count, BytesPerPoint, {Radius}, Host, Host}, Threads);
  const tiling::Tiling Tiles = tiling::makeTiling(Space, Sizes);

  const auto RunTeam = [&](int Size, runtime::FunctionRef<void()> Worker) {
    runOnTeam(P.Team, Size, Worker);
  };
  const auto ComputeSlabs = [&](runtime::Int Sweep, int /*Stage*/,
                                const runtime::Box &Part, int Thread) {
    Point Lo{}, Hi = Whole;
    Lo[P.FirstAxis] = Part.lo[0];
    Hi[P.FirstAxis] = Part.hi[0];
    Compute(Sweep, Lo, Hi, Thread);
  };
  // Signals are polled between batches, each at least as tall as a tile.
  constexpr int64_t UpdatesPerPoll = 1 << 28;
  const int64_t Batch =
      std::max<int64_t>(Sizes.Tile[0], UpdatesPerPoll / Cells);
  for (int64_t Next = First; Next < First + Count; Next += Batch) {
    Work.poll();
    const runtime::Range Sweeps = {Next, std::min(Next + Batch, First + Count)};
    if (tiling::runTiles(Space, Tiles, Sweeps, RunTeam, ComputeSlabs) <
        Sweeps.size())
      throw std::bad_alloc();
  }
}

} // namespace stencilc::spectral
