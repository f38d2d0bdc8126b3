// Keeps handlers from running while the arrays are between two steps.
#ifndef STENCILC_RUNTIME_CORE_SIGNALS_H
#define STENCILC_RUNTIME_CORE_SIGNALS_H

#include <csignal>

namespace stencilc::runtime {

/// Blocks the asynchronous signals on one thread. Faults and the profiler's
/// timer still come. A thread that is started meanwhile inherits the mask.
class SignalHold {
public:
  void hold();
  /// Lets through those without a handler, so that they end or stop the process
  /// at once. It takes a system call for each.
  void releaseUnhandled();
  /// Unblocks only those that `hold` blocked.
  void release();

  /// Whether `release` would deliver one.
  bool anyPending() const;

private:
  bool Holding = false;
  sigset_t Blocked{};
};

/// The hold that this thread has while a batch of steps is under way.
SignalHold &batchSignals();

bool hasHandler(int Signal);

} // namespace stencilc::runtime

#endif
