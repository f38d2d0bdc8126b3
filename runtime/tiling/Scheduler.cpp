#include "tiling/Scheduler.h"

#include "base/Clock.h"
#include "tiling/ReadyQueue.h"
#include "tiling/TileGraph.h"
#include "tiling/TileWalker.h"

#include <condition_variable>
#include <mutex>

namespace stencilc::tiling {
namespace {

/// Runs one tile graph. All memory is taken before the first tile runs.
class Scheduler {
public:
  Scheduler(const IterationSpace &Space, const Tiling &T, Range Steps,
            TileGraph Tiles, BoxKernel Compute, const SchedulerOptions &Options)
      : Space(Space), T(T), Steps(Steps), Compute(Compute), Options(Options),
        Graph(std::move(Tiles)), Ready(Graph.Tiles.size(), T.GroupSize) {
    for (size_t Tile = 0; Tile < Graph.Tiles.size(); ++Tile)
      if (Graph.Waits[Tile] == 0)
        Ready.push(Tile);
    Groups.reserve(T.Threads);
    Walkers.reserve(T.Threads);
    for (int Thread = 0; Thread < T.Threads; ++Thread)
      Walkers.emplace_back(T.Wavefronts, mostBoxes(Space, T, Steps.size()));
  }

  /// What each thread does.
  void work() {
    const double Start = secondsNow();
    double Computing = 0;
    std::unique_lock Lock(Mutex);
    const int Thread = Arrived++;
    Group &Own = joinGroup();
    while (const std::optional<Task> Next = take(Own, Lock)) {
      Lock.unlock();
      Computing += runShare(*Next, Thread);
      Lock.lock();
      finish(*Next);
    }
    if (ThreadTimes *Times = Options.Times) {
      Times->Computing += Computing;
      Times->Idle += secondsNow() - Start - Computing;
    }
  }

private:
  struct Group {
    int Cache = 0;
    int Members = 0;
    Task Offered{};
  };

  /// Threads under one cache fill a group before they start another.
  Group &joinGroup() {
    const int Cache =
        T.GroupSize > 1 && Options.CacheOfThread ? Options.CacheOfThread() : 0;
    auto Open = std::ranges::find_if(Groups, [&](const Group &Other) {
      return Other.Cache == Cache && Other.Members < T.GroupSize;
    });
    Group &Own = Open != Groups.end() ? *Open : Groups.emplace_back();
    Own.Cache = Cache;
    ++Own.Members;
    return Own;
  }

  bool isDone() const { return Finished == Graph.Tiles.size(); }

  std::optional<Task> take(Group &Own, std::unique_lock<std::mutex> &Lock) {
    Changed.wait(Lock,
                 [&] { return Ready.hasTaskFor(Own.Offered) || isDone(); });
    if (isDone())
      return std::nullopt;
    const Task Taken = Ready.take(Own.Offered);
    if (Own.Offered.Tile >= 0)
      Changed.notify_all();
    return Taken;
  }

  void finish(const Task &Done) {
    if (!Ready.finish(Done))
      return;
    for (const int Next : Graph.Successors[Done.Tile])
      if (Next >= 0 && --Graph.Waits[Next] == 0) {
        Ready.push(Next);
        Changed.notify_one();
      }
    ++Finished;
    if (isDone())
      Changed.notify_all();
  }

  /// Returns the seconds for which it computed.
  double runShare(const Task &Own, int Thread) {
    // A share that ran far ahead would leave nothing in the cache for the next.
    constexpr Int MostLead = 4;
    double Start = secondsNow();
    TileWalker &Walker = Walkers[Thread];
    listBoxes(Space, T, Graph.Tiles[Own.Tile], Steps, Walker.boxes());
    const Int Positions = Walker.begin(Own.Share, T.GroupSize);
    Ready.advance(Own);
    for (Int Position = 0; Position < Positions; ++Position) {
      const auto MayRun = [&] { return Ready.mayRun(Own, Position, MostLead); };
      if (T.GroupSize > 1 && !MayRun()) {
        const double Stopped = secondsNow();
        waitUntil(MayRun);
        Start += secondsNow() - Stopped;
      }
      Walker.run(Position, [&](const TileBox &Next) { runBox(Next, Thread); });
      Ready.advance(Own);
    }
    return secondsNow() - Start;
  }

  /// Wraps the box into one period along each periodic axis from `Axis` on,
  /// which may split it, and computes the parts.
  void runBox(const TileBox &Whole, int Thread, int Axis = 0) const {
    while (Axis < MaxAxes && T.PeriodicDimension[Axis] < 0)
      ++Axis;
    const Int Step = Steps.Lo + Whole.Step;
    if (Axis == MaxAxes)
      return Compute(Step, Whole.Stage, Whole.Points, Thread);
    const Range Domain = rangeOf(Space.domainAt(Whole.Stage, Step), Axis);
    const Range Period = rangeOf(Space.Periods, Axis);
    const Range Unrolled = rangeOf(Whole.Points, Axis);
    for (Int Back =
             floorDiv(Unrolled.Lo - Period.Lo, Period.size()) * Period.size();
         Unrolled.Hi - Back > Period.Lo; Back += Period.size()) {
      TileBox Part = Whole;
      setRange(Part.Points, Axis, (Unrolled + -Back) & Domain);
      if (!isEmpty(Part.Points))
        runBox(Part, Thread, Axis + 1);
    }
  }

  const IterationSpace &Space;
  const Tiling &T;
  const Range Steps;
  const BoxKernel Compute;
  const SchedulerOptions &Options;
  std::vector<TileWalker> Walkers; ///< By thread.

  std::mutex Mutex; ///< For all below.
  std::condition_variable Changed;
  TileGraph Graph;
  ReadyQueue Ready;
  std::vector<Group> Groups;
  size_t Finished = 0;
  int Arrived = 0;
};

} // namespace

Int runTiles(const IterationSpace &Space, const Tiling &T, Range Steps,
             ThreadTeam Team, BoxKernel Compute,
             const SchedulerOptions &Options) {
  // Long runs go in bands of steps, which bounds the graph at a few megabytes.
  constexpr size_t MostTiles = 1 << 15;
  Int Done = 0, Band = std::min<Int>(Steps.size(), 1 << 20);
  try {
    while (Done < Steps.size()) {
      Band = std::min(Band, Steps.size() - Done);
      std::optional<TileGraph> Graph =
          buildTileGraph(Space, T, Band, Band > 1 ? MostTiles : INT32_MAX);
      if (!Graph) {
        Band = ceilDiv(Band, 2);
        continue;
      }
      Scheduler Shared(Space, T, Range{0, Band} + (Steps.Lo + Done),
                       std::move(*Graph), Compute, Options);
      Team(T.Threads, [&] { Shared.work(); });
      Done += Band;
    }
    return Done;
  } catch (const std::bad_alloc &) {
    return Done;
  }
}

} // namespace stencilc::tiling
