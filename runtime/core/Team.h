// Runs the loop's arithmetic on the region's team of threads.
#ifndef STENCILC_RUNTIME_CORE_TEAM_H
#define STENCILC_RUNTIME_CORE_TEAM_H

#include "base/Clock.h"
#include "core/Effects.h"

#include <atomic>
#include <mutex>

#include <utility>

namespace stencilc::runtime {

/// Calls `Work(Number)` on at most `Threads` threads, numbered as they arrive.
/// Fewer may start, so `Work` must take its tasks from a shared queue, and not
/// by its number alone. What their arithmetic raises counts as raised by the
/// caller.
template <typename Function>
void onTeam(const stencilc_region &Region, int Threads, Function Work) {
  if (Threads <= 1) {
    const ProgramArithmetic Counted;
    return Work(0);
  }
  struct Context {
    Function &Work;
    std::atomic<int> Arrived = 0;
    std::mutex Mutex{};
    Effects Raised{};
  } Shared{Work};
  Region.threads.team(
      Threads,
      [](void *Opaque) {
        auto &C = *static_cast<Context *>(Opaque);
        {
          const ProgramArithmetic Counted;
          C.Work(C.Arrived++);
        }
        if (const Effects Own = std::exchange(raisedHere(), {}); Own.any()) {
          const std::lock_guard Lock(C.Mutex);
          C.Raised.merge(Own);
        }
      },
      &Shared);
  raisedHere().merge(Shared.Raised);
}

} // namespace stencilc::runtime

#endif
