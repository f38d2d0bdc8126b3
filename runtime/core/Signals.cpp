#include "core/Signals.h"

#include <cstring>
#include <initializer_list>
#include <pthread.h>
#include <utility>

namespace stencilc::runtime {

void SignalHold::hold() {
  if (std::exchange(Holding, true))
    return;
  sigfillset(&Blocked);
  for (const int Signal :
       {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS, SIGPROF})
    sigdelset(&Blocked, Signal);
  sigset_t Before{};
  pthread_sigmask(SIG_BLOCK, &Blocked, &Before);
  // Usually nothing was blocked.
  if (const sigset_t None{}; std::memcmp(&Before, &None, sizeof None) == 0)
    return;
  for (int Signal = 1; Signal < NSIG; ++Signal)
    if (sigismember(&Before, Signal) == 1)
      sigdelset(&Blocked, Signal);
}

void SignalHold::releaseUnhandled() {
  if (!Holding)
    return;
  sigset_t Unhandled;
  sigemptyset(&Unhandled);
  for (const int Signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGALRM,
                           SIGUSR1, SIGUSR2, SIGXCPU})
    if (sigismember(&Blocked, Signal) == 1 && !hasHandler(Signal))
      sigaddset(&Unhandled, Signal);
  pthread_sigmask(SIG_UNBLOCK, &Unhandled, nullptr);
}

void SignalHold::release() {
  if (std::exchange(Holding, false))
    pthread_sigmask(SIG_UNBLOCK, &Blocked, nullptr);
}

bool SignalHold::anyPending() const {
  sigset_t Pending;
  sigemptyset(&Pending);
  if (!Holding || sigpending(&Pending) != 0)
    return false;
  for (int Signal = 1; Signal < NSIG; ++Signal)
    if (sigismember(&Pending, Signal) == 1 &&
        sigismember(&Blocked, Signal) == 1)
      return true;
  return false;
}

SignalHold &batchSignals() {
  static thread_local SignalHold Own;
  return Own;
}

bool hasHandler(int Signal) {
  struct sigaction Action = {};
  sigaction(Signal, nullptr, &Action);
  return Action.sa_handler != SIG_DFL && Action.sa_handler != SIG_IGN;
}

} // namespace stencilc::runtime
