#include "tiling/Scheduler.h"

#include "base/Clock.h"
#include "tiling/GraphQueue.h"
#include "tiling/TileGraph.h"

#include <mutex>

namespace stencilc::tiling {
namespace {

using Kernel = std::variant<BoxKernel, WholeTileKernel>;

/// Runs one tile graph. All memory is taken before the first tile runs.
class Scheduler {
public:
  Scheduler(const IterationSpace &Space, const Tiling &T, Range Steps,
            TileGraph Tiles, Kernel Compute, const SchedulerOptions &Options)
      : Space(Space), T(T), Steps(Steps), Compute(Compute), Options(Options),
        Graph(std::move(Tiles)), Ready(Graph, T.GroupSize),
        Groups(T.GroupSize > 1 ? T.Threads : 0) {
    Walkers.reserve(T.Threads);
    for (int Thread = 0; Thread < T.Threads; ++Thread)
      Walkers.emplace_back(T.Wavefronts, mostBoxes(Space, T, Steps.size()));
  }

  /// What each thread does.
  void work() {
    const double Start = secondsNow();
    double Computing = 0;
    const int Thread = Arrived++;
    Group *const Own = T.GroupSize > 1 ? &joinGroup() : nullptr;
    for (Task Next; (Next = Own ? takeShare(*Own) : takeTile()).Tile >= 0;) {
      Computing += runShare(Next, Thread);
      Ready.complete(Next);
    }
    ComputingSeconds += Computing;
    Delays += Start - Built;
  }

  /// Once all threads have returned. Each was idle until the last one did.
  void addTimes(ThreadTimes &Times) const {
    Times.Computing += ComputingSeconds;
    Times.Idle += Arrived * (secondsNow() - Built) - Delays - ComputingSeconds;
  }

private:
  struct Group {
    int Cache = 0;
    int Members = 0;
    std::mutex Mutex;
    Task Offered{};
  };

  /// Threads under one cache fill a group before they start another.
  Group &joinGroup() {
    const int Cache = Options.CacheOfThread ? Options.CacheOfThread() : 0;
    const std::lock_guard Lock(Joining);
    Group &Own = *std::ranges::find_if(Groups, [&](const Group &Other) {
      return Other.Members == 0 ||
             (Other.Cache == Cache && Other.Members < T.GroupSize);
    });
    Own.Cache = Cache;
    ++Own.Members;
    return Own;
  }

  Task takeTile() {
    const std::optional<size_t> Place = Ready.draw();
    return {Place ? Ready.awaitTile(*Place) : -1};
  }

  Task takeShare(Group &Own) {
    const std::lock_guard Lock(Own.Mutex);
    if (Own.Offered.Tile < 0)
      Own.Offered = takeTile();
    return Ready.takeShare(Own.Offered);
  }

  /// Returns the seconds for which it computed.
  double runShare(const Task &Own, int Thread) {
    double Start = secondsNow();
    TileWalker &Walker = Walkers[Thread];
    listBoxes(Space, T, Graph.Tiles[Own.Tile], Steps, Walker.boxes());
    if (const auto *RunTile = std::get_if<WholeTileKernel>(&Compute)) {
      (*RunTile)(Walker, Steps.Lo, Thread);
      return secondsNow() - Start;
    }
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
      if (Options.Finish)
        (*Options.Finish)(Thread);
      Ready.advance(Own);
    }
    return secondsNow() - Start;
  }

  void runBox(const TileBox &Whole, int Thread) const {
    const Int Step = Steps.Lo + Whole.Step;
    forEachWrapped(Space, T, Whole.Points, Space.domainAt(Whole.Stage, Step),
                   [&](const Box &Part, const auto &) {
                     std::get<BoxKernel>(Compute)(Step, Whole.Stage, Part,
                                                  Thread);
                   });
  }

  const IterationSpace &Space;
  const Tiling &T;
  const Range Steps;
  const Kernel Compute;
  const SchedulerOptions &Options;
  std::vector<TileWalker> Walkers; ///< By thread.

  TileGraph Graph;
  GraphQueue Ready;
  std::vector<Group> Groups;
  std::mutex Joining;
  std::atomic<int> Arrived = 0;
  const double Built = secondsNow();
  std::atomic<double> ComputingSeconds = 0, Delays = 0;
};

Int runBands(const IterationSpace &Space, const Tiling &T, Range Steps,
             ThreadTeam Team, Kernel Compute, const SchedulerOptions &Options) {
  Int Done = 0, Band = Steps.size();
  try {
    while (Done < Steps.size()) {
      Band = std::min(Band, Steps.size() - Done);
      TileGraph Graph = buildBand(Space, T, Band);
      Scheduler Shared(Space, T, Range{0, Band} + (Steps.Lo + Done),
                       std::move(Graph), Compute, Options);
      Team(T.Threads, [&] { Shared.work(); });
      if (Options.Times)
        Shared.addTimes(*Options.Times);
      Done += Band;
    }
    return Done;
  } catch (const std::bad_alloc &) {
    return Done;
  }
}

} // namespace

Int runTiles(const IterationSpace &Space, const Tiling &T, Range Steps,
             ThreadTeam Team, BoxKernel Compute,
             const SchedulerOptions &Options) {
  return runBands(Space, T, Steps, Team,
                  Kernel(std::in_place_index<0>, Compute), Options);
}

Int runWholeTiles(const IterationSpace &Space, const Tiling &T, Range Steps,
                  ThreadTeam Team, WholeTileKernel Compute,
                  const SchedulerOptions &Options) {
  return runBands(Space, T, Steps, Team,
                  Kernel(std::in_place_index<1>, Compute), Options);
}

} // namespace stencilc::tiling
