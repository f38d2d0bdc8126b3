#include "tiles/Scheduler.h"

#include "core/Machine.h"
#include "tiles/Team.h"
#include "tiles/TileGraph.h"
#include "tiles/TileWalk.h"

#include <condition_variable>
#include <mutex>

namespace stencilc::runtime {
namespace {

/// A tile is shared as slices of consecutive levels. They form a pipeline over
/// its outermost front (Wellein et al., COMPSAC 2009).
struct Task {
  int Tile = -1;
  int Slice = 0;
};

/// Ready tiles wait in a FIFO queue, as in Malas et al.'s MWD. All memory is
/// taken before the first tile runs.
class Scheduler {
public:
  Scheduler(const Run &R, const stencilc_block &Block, const Tiling &T,
            Int First, Int Count, TileGraph Tiles)
      : Region(*R.Region), T(T), G(std::move(Tiles)),
        Unfinished(G.Tiles.size(), T.GroupSize),
        Progress(T.GroupSize > 1 ? G.Tiles.size() * T.GroupSize : 0) {
    Queue.reserve(G.Tiles.size());
    for (size_t Tile = 0; Tile < G.Tiles.size(); ++Tile)
      if (G.Waits[Tile] == 0)
        Queue.push_back(Tile);
    Groups.reserve(T.Threads);
    Walks.reserve(T.Threads);
    for (int Thread = 0; Thread < T.Threads; ++Thread)
      Walks.emplace_back(R, Block, T, First, Count, Thread);
  }

  void run(Effort &Spent) {
    onTeam(Region, T.Threads, [&](int Thread) {
      const double Start = secondsNow();
      double Computing = 0;
      std::unique_lock Lock(Mutex);
      Group &Mine = join();
      while (const std::optional<Task> Next = take(Mine, Lock)) {
        Lock.unlock();
        Computing += compute(Walks[Thread], *Next);
        Lock.lock();
        finish(Next->Tile);
      }
      Spent.Computing += Computing;
      Spent.Idle += secondsNow() - Start - Computing;
    });
  }

private:
  struct Group {
    int Cache = 0;
    int Members = 0;
    Task Offered{}; ///< The next slice of the group's tile, if one is left.
  };

  /// Threads under one cache fill a group before they start another.
  Group &join() {
    const int Cache = T.GroupSize > 1 ? currentLastCache() : 0;
    auto Found = std::ranges::find_if(Groups, [&](const Group &Other) {
      return Other.Cache == Cache && Other.Members < T.GroupSize;
    });
    Group &Mine = Found != Groups.end() ? *Found : Groups.emplace_back();
    Mine.Cache = Cache;
    ++Mine.Members;
    return Mine;
  }

  /// Slices go out in order, so the one that a slice waits for is always taken.
  std::optional<Task> take(Group &Mine, std::unique_lock<std::mutex> &Lock) {
    Task &Offered = Mine.Offered;
    Changed.wait(Lock, [&] {
      return Offered.Tile >= 0 || Head < Queue.size() ||
             Finished == G.Tiles.size();
    });
    if (Finished == G.Tiles.size())
      return std::nullopt;
    if (Offered.Tile < 0)
      Offered = {Queue[Head++], 0};
    const Task Taken = Offered;
    if (++Offered.Slice == T.GroupSize)
      Offered = {};
    else
      Changed.notify_all();
    return Taken;
  }

  void finish(int Tile) {
    if (--Unfinished[Tile] > 0)
      return;
    for (const int Next : G.Successors[Tile])
      if (Next >= 0 && --G.Waits[Next] == 0) {
        Queue.push_back(Next);
        Changed.notify_one();
      }
    if (++Finished == G.Tiles.size())
      Changed.notify_all();
  }

  /// Returns the seconds that it worked.
  double compute(TileWalk &Walk, Task Work) {
    // A slice that ran far ahead would leave nothing in the cache for the next.
    constexpr Int MostLead = 4;
    double Start = secondsNow();
    const Int Fronts = Walk.begin(G.Tiles[Work.Tile], Work.Slice);
    if (T.GroupSize == 1) {
      for (Int Front = 0; Front < Fronts; ++Front)
        Walk.run(Front);
      return secondsNow() - Start;
    }
    // One more than the fronts that a slice has done, or 0 before it starts.
    std::atomic<Int> *Mine =
        &Progress[static_cast<size_t>(Work.Tile) * T.GroupSize + Work.Slice];
    *Mine = 1;
    for (Int Front = 0; Front < Fronts; ++Front) {
      auto MayGo = [&] {
        const Int Behind = Work.Slice + 1 < T.GroupSize ? Mine[1].load() : 0;
        return (Work.Slice == 0 || Mine[-1] > Front + 1) &&
               (Behind == 0 || Front < Behind + MostLead);
      };
      if (!MayGo()) {
        const double Stopped = secondsNow();
        waitUntil(MayGo);
        Start += secondsNow() - Stopped;
      }
      Walk.run(Front);
      ++*Mine;
    }
    return secondsNow() - Start;
  }

  const stencilc_region &Region;
  const Tiling &T;
  std::vector<TileWalk> Walks;

  std::mutex Mutex; ///< For all below but `Progress`.
  std::condition_variable Changed;
  TileGraph G;
  std::vector<int> Unfinished; ///< Slices, by tile.
  std::vector<std::atomic<Int>> Progress;
  std::vector<int> Queue;
  size_t Head = 0, Finished = 0;
  std::vector<Group> Groups;
};

} // namespace

Int runTiles(const Run &R, const stencilc_block &Block, const Configuration &C,
             Int First, Int Count, Effort &Spent, Int Elapsed) {
  // Long runs go in bands of steps, which bounds the graph at a few megabytes.
  constexpr size_t MostTiles = 1 << 15;
  Int Done = 0, Band = std::min<Int>(Count, 1 << 20);
  try {
    const Tiling T = makeTiling(R, C).after(Elapsed);
    while (Done < Count) {
      Band = std::min(Band, Count - Done);
      std::optional<TileGraph> G =
          buildTileGraph(R, T, Band, Band > 1 ? MostTiles : INT32_MAX);
      if (!G) {
        Band = ceilDiv(Band, 2);
        continue;
      }
      Scheduler(R, Block, T, First + Done, Band, std::move(*G)).run(Spent);
      Done += Band;
    }
    return Done;
  } catch (const std::bad_alloc &) {
    return Done;
  }
}

} // namespace stencilc::runtime
