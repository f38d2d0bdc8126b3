// Lets a POSIX signal interrupt a long fast-forward, so that its handler can
// run.
#ifndef STENCILC_SPECTRAL_SIGNALS_H
#define STENCILC_SPECTRAL_SIGNALS_H

#include <chrono>
#include <csignal>

namespace stencilc::spectral {

/// About how long the runtime keeps control from the user's loop.
constexpr double SliceSeconds = 0.5;

/// Thrown to abandon a fast-forward. The arrays are unchanged.
struct Interrupted {};

/// The runtime blocks signals while it works, so they show as pending.
class SignalWatch {
public:
  SignalWatch();
  /// Throws `Interrupted` if a slice of time has passed, and a signal that the
  /// program does not ignore has arrived.
  void poll() const;

private:
  std::chrono::steady_clock::time_point Start;
  sigset_t PendingAtStart;
};

} // namespace stencilc::spectral

#endif
