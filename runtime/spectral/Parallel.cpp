#include "spectral/Parallel.h"

#include "spectral/Environment.h"

#include <algorithm>
#include <exception>
#include <mutex>

namespace stencilc::spectral {

/// Fewer cells than this do not repay waking a thread.
constexpr int64_t CellsPerThread = 16384;
constexpr int64_t CellsPerTicket = 4096;

void share(const Team &Crew, int64_t Count, int64_t Cells,
           const std::function<void(Tickets &)> &Worker) {
  struct Shared {
    const std::function<void(Tickets &)> &Worker;
    Tickets Work;
    std::mutex Lock{};
    std::exception_ptr Failure{};
  } Loop{Worker, Tickets(Count, 1 + CellsPerTicket / (Cells + 1))};

  const int Threads =
      std::min({int64_t(Crew.Threads), Count, Count * Cells / CellsPerThread});
  if (Threads <= 1)
    return Worker(Loop.Work);
  Crew.Run(
      Threads,
      [](void *Context) {
        Shared &Loop = *static_cast<Shared *>(Context);
        const QuietArithmetic Quiet;
        try {
          Loop.Worker(Loop.Work);
        } catch (...) {
          const std::lock_guard Guard(Loop.Lock);
          Loop.Failure = std::current_exception();
        }
      },
      &Loop);
  if (Loop.Failure)
    std::rethrow_exception(Loop.Failure);
}

void forEachSegment(const Team &Crew, const Point &Extent,
                    const std::function<void(const Segment &)> &Body) {
  const Segments All(Extent);
  share(Crew, All.count(), All.length(), [&](Tickets &Work) {
    Work.each([&](int64_t Number) { Body(All[Number]); });
  });
}

} // namespace stencilc::spectral
