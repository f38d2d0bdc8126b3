#include "spectral/Signals.h"

namespace stencilc::spectral {

SignalWatch::SignalWatch() : Start(std::chrono::steady_clock::now()) {
  sigpending(&PendingAtStart);
}

static bool isIgnored(int Signal) {
  struct sigaction Action = {};
  sigaction(Signal, nullptr, &Action);
  return Action.sa_handler == SIG_IGN ||
         (Action.sa_handler == SIG_DFL &&
          (Signal == SIGCHLD || Signal == SIGCONT || Signal == SIGURG ||
           Signal == SIGWINCH));
}

void SignalWatch::poll() const {
  if (std::chrono::steady_clock::now() - Start <
      std::chrono::duration<double>(SliceSeconds))
    return;
  sigset_t Pending;
  sigpending(&Pending);
  for (int Signal = 1; Signal < NSIG; ++Signal)
    if (sigismember(&Pending, Signal) == 1 &&
        sigismember(&PendingAtStart, Signal) == 0 && !isIgnored(Signal))
      throw Interrupted{};
}

} // namespace stencilc::spectral
