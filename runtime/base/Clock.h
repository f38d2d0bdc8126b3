// Measuring time, and waiting for another thread.
#ifndef STENCILC_RUNTIME_BASE_CLOCK_H
#define STENCILC_RUNTIME_BASE_CLOCK_H

#include <chrono>
#include <thread>

namespace stencilc::runtime {

inline double secondsNow() {
  return std::chrono::duration<double>(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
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
