// Runs the tiles of an iteration space on a team of threads.
//
// To tile v[t + 1][x] = f(v[t][x - 1], v[t][x], v[t][x + 1]) for x in [0, N):
//
//   const Hyperplane Legal[] = {{1, {1}, {}, nullptr}, {1, {-1}, {}, nullptr}};
//   const Box Points = {{0, 0, 0}, {N, 1, 1}};
//   const IterationSpace Space{{1, Legal}, {Points}, Points};
//   const Configuration Sizes{.Threads = 4, .Tile = {32, 64},
//                             .Wavefront = {8}};
//   TilingBuilder Builder(Space, Sizes);
//   Builder.cutDiamonds(0);
//   runTiles(Space, Builder.finish(), {0, Steps},
//            [&](int Threads, FunctionRef<void()> Work) { /* on a team */ },
//            [&](Int Step, int Stage, const Box &B, int Thread) {
//              /* f on B */
//            });
//
// For a periodic axis, give `{1, Legal, {true}}` and set `Space.Periods`; the
// boxes then come within one period. `makeTiling` in Strategy.h takes the place
// of the builder for a strategy of the table.
#ifndef STENCILC_RUNTIME_TILING_SCHEDULER_H
#define STENCILC_RUNTIME_TILING_SCHEDULER_H

#include "base/FunctionRef.h"
#include "tiling/TileWalker.h"

namespace stencilc::tiling {

/// Calls `Work` on at most `Threads` threads, the caller among them, and waits.
/// It may use fewer, down to one.
using ThreadTeam = FunctionRef<void(int Threads, FunctionRef<void()> Work)>;

/// Computes a stage of a step on a box that is not empty. Threads are numbered
/// from 0. It must not throw.
using BoxKernel =
    FunctionRef<void(Int Step, int Stage, const Box &Points, int Thread)>;

/// Seconds, summed over the threads.
struct ThreadTimes {
  double Computing = 0, Idle = 0;
};

struct SchedulerOptions {
  ThreadTimes *Times = nullptr; ///< If set, the run's times are added to it.
  /// The number of the calling thread's last-level cache. Only threads with the
  /// same number share a tile.
  int (*CacheOfThread)() = nullptr;
  /// For a kernel that holds boxes back: it must have computed a thread's boxes
  /// when this returns, since other threads may then go on.
  std::optional<FunctionRef<void(int Thread)>> Finish{};
};

/// Computes the steps in order, and returns how many: all of them, or fewer if
/// memory ran out. No step is ever left half done.
Int runTiles(const IterationSpace &Space, const Tiling &T, Range Steps,
             ThreadTeam Team, BoxKernel Compute,
             const SchedulerOptions &Options = {});

/// Computes the boxes that are listed in the walker, whose steps count from
/// `FirstStep`. It must not throw.
using WholeTileKernel =
    FunctionRef<void(TileWalker &, Int FirstStep, int Thread)>;

/// As `runTiles`, for a caller that walks each tile itself, on one thread.
Int runWholeTiles(const IterationSpace &Space, const Tiling &T, Range Steps,
                  ThreadTeam Team, WholeTileKernel Compute,
                  const SchedulerOptions &Options = {});

} // namespace stencilc::tiling

#endif
