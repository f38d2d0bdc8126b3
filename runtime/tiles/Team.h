// Running on the generated code's OpenMP team, and waiting inside it.
#ifndef STENCILC_RUNTIME_TILES_TEAM_H
#define STENCILC_RUNTIME_TILES_TEAM_H

#include "stencilc/region.h"

#include <atomic>
#include <cfenv>
#include <thread>

namespace stencilc::runtime {

/// Calls `Work(Number)` on at most `Threads` threads, numbered as they arrive.
/// Fewer may come, so no work may be left for a thread that has not taken it.
/// Each rounds, and flushes tiny values to zero, as the caller does.
template <typename Function>
void onTeam(const stencilc_region &Region, int Threads, Function Work) {
  if (Threads <= 1)
    return Work(0);
  struct Context {
    Function &Work;
    std::atomic<int> Arrived = 0;
    femode_t Arithmetic{};
  } Shared{Work};
  fegetmode(&Shared.Arithmetic);
  Region.team(
      Threads,
      [](void *Opaque) {
        auto &C = *static_cast<Context *>(Opaque);
        femode_t Own;
        fegetmode(&Own);
        fesetmode(&C.Arithmetic);
        C.Work(C.Arrived++);
        fesetmode(&Own);
      },
      &Shared);
}

/// Spins for about a microsecond, then lets other threads have the core.
template <typename Predicate> void waitUntil(Predicate Holds) {
  constexpr int Spins = 2000;
  for (int Tries = 0; !Holds(); Tries += Tries < Spins)
    if (Tries == Spins)
      std::this_thread::yield();
}

} // namespace stencilc::runtime

#endif
