#include "spectral/Parallel.h"

#include "spectral/Environment.h"

#include <algorithm>
#include <exception>
#include <mutex>

namespace stencilc::spectral {

/// Fewer cells than this do not repay waking a thread.
constexpr int64_t CellsPerThread = 16384;
constexpr int64_t CellsPerClaim = 4096;

void runInParallel(const ThreadTeam &Team, int64_t Count, int64_t Cells,
                   const std::function<void(WorkQueue &)> &Worker) {
  struct Shared {
    const std::function<void(WorkQueue &)> &Worker;
    WorkQueue Queue;
    std::mutex Lock{};
    std::exception_ptr Failure{};
  } Loop{Worker, WorkQueue(Count, 1 + CellsPerClaim / (Cells + 1))};

  const int Threads =
      std::min({int64_t(Team.Threads), Count, Count * Cells / CellsPerThread});
  if (Threads <= 1)
    return Worker(Loop.Queue);
  Team.Run(
      Threads,
      [](void *Context) {
        Shared &Loop = *static_cast<Shared *>(Context);
        const DefaultFloatEnvironment Environment;
        try {
          Loop.Worker(Loop.Queue);
        } catch (...) {
          const std::lock_guard Guard(Loop.Lock);
          Loop.Failure = std::current_exception();
        }
      },
      &Loop);
  if (Loop.Failure)
    std::rethrow_exception(Loop.Failure);
}

void forEachSegment(const ThreadTeam &Team, const Point &Extent,
                    const std::function<void(const Segment &)> &Body) {
  const Segments All(Extent);
  runInParallel(Team, All.count(), All.length(), [&](WorkQueue &Queue) {
    Queue.forEach([&](int64_t Number) { Body(All[Number]); });
  });
}

} // namespace stencilc::spectral
