#include "spectral/Parallel.h"

#include "spectral/Environment.h"

#include <algorithm>
#include <exception>
#include <mutex>

namespace stencilc::spectral {

void runOnTeam(const ThreadTeam &Team, int Threads,
               runtime::FunctionRef<void()> Worker) {
  if (Threads <= 1)
    return Worker();
  struct Shared {
    runtime::FunctionRef<void()> Worker;
    std::mutex Lock{};
    std::exception_ptr Failure{};
  } Run{Worker};
  Team.Run(
      Threads,
      [](void *Context) {
        Shared &Run = *static_cast<Shared *>(Context);
        const DefaultFloatEnvironment Environment;
        try {
          Run.Worker();
        } catch (...) {
          const std::lock_guard Guard(Run.Lock);
          Run.Failure = std::current_exception();
        }
      },
      &Run);
  if (Run.Failure)
    std::rethrow_exception(Run.Failure);
}

void runInParallel(const ThreadTeam &Team, int64_t Count, int64_t Cells,
                   const std::function<void(WorkQueue &)> &Worker) {
  constexpr int64_t CellsPerClaim = 4096;
  WorkQueue Queue(Count, 1 + CellsPerClaim / (Cells + 1));
  const int Threads =
      std::min({int64_t(Team.Threads), Count, Count * Cells / CellsPerThread});
  runOnTeam(Team, Threads, [&] { Worker(Queue); });
}

void forEachSegment(const ThreadTeam &Team, const Point &Extent,
                    const std::function<void(const Segment &)> &Body) {
  const Segments All(Extent);
  runInParallel(Team, All.count(), All.length(), [&](WorkQueue &Queue) {
    Queue.forEach([&](int64_t Number) { Body(All[Number]); });
  });
}

} // namespace stencilc::spectral
