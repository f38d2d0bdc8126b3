#include "core/Meeting.h"

#include "base/Clock.h"
#include "core/Effects.h"
#include "stencilc/threads.h"

namespace stencilc::runtime {

/// Most waits are shorter than it takes to wake a sleeping thread.
static void awaitChange(const std::atomic<int> &Word, int Old) {
  constexpr double SpinSeconds = 100e-6;
  for (const double Start = secondsNow();
       Word == Old && secondsNow() - Start < SpinSeconds;) {
  }
  Word.wait(Old);
}

Meeting *&Meeting::led() {
  static thread_local Meeting *Current = nullptr;
  return Current;
}

void Meeting::serve() {
  const RuntimeArithmetic Hidden;
  for (;;) {
    const int Last = Round;
    ++Waiting;
    Waiting.notify_one();
    awaitChange(Round, Last);
    if (!Job)
      return;
    if (Vacancies-- > 0)
      Job(JobContext);
  }
}

void Meeting::gather() {
  for (int Come = Waiting; Come < Members - 1; Come = Waiting)
    awaitChange(Waiting, Come);
}

void Meeting::announce(void (*Next)(void *)) {
  Job = Next;
  Waiting = 0;
  ++Round;
  Round.notify_all();
}

void Meeting::run(int Threads, void (*Work)(void *), void *Context) {
  JobContext = Context;
  Vacancies = Threads - 1;
  announce(Work);
  Work(Context);
  gather();
}

void Meeting::adjourn() { announce(nullptr); }

} // namespace stencilc::runtime

int stencilc_lent_threads() {
  const stencilc::runtime::Meeting *Led = stencilc::runtime::Meeting::led();
  return Led ? Led->size() : 0;
}
