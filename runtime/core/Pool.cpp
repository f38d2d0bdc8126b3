#include "core/Pool.h"

#include "base/Machine.h"

#include <atomic>
#include <cmath>
#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <pthread.h>
#include <strings.h>
#include <thread>

namespace stencilc::runtime {

static std::atomic<int> LivingWorkers = 0;

/// How long a waiting thread stays awake.
static double spinSeconds() {
  const char *Policy = std::getenv("OMP_WAIT_POLICY");
  if (Policy && strcasecmp(Policy, "passive") == 0)
    return 0;
  return Policy && strcasecmp(Policy, "active") == 0 ? INFINITY : 2e-3;
}

/// Starts a thread that can take only its own faults.
template <typename Function> static std::thread startMasked(Function Body) {
  struct Mask {
    sigset_t Before;
    ~Mask() { pthread_sigmask(SIG_SETMASK, &Before, nullptr); }
  } Caller;
  sigset_t Blocked;
  sigfillset(&Blocked);
  for (const int Signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS})
    sigdelset(&Blocked, Signal);
  pthread_sigmask(SIG_BLOCK, &Blocked, &Caller.Before);
  return std::thread(Body);
}

class alignas(64) Pool::Worker {
public:
  Worker() : Thread(startMasked([this] { serve(); })) { ++LivingWorkers; }
  ~Worker() {
    enter(Quitting);
    Thread.join();
    --LivingWorkers;
  }

  void offer(void (*NewWork)(void *), void *NewContext) {
    Work = NewWork;
    Context = NewContext;
    Rests.store(false, std::memory_order_relaxed);
    enter(Offered);
  }

  /// Takes the offer back, or waits until the work is done.
  void withdraw() {
    if (Phase Expected = Offered;
        !State.compare_exchange_strong(Expected, Idle))
      await([](Phase Now) { return Now == Idle; });
  }

  void rest() { Rests.store(true, std::memory_order_relaxed); }

  pthread_t handle() { return Thread.native_handle(); }

private:
  enum Phase { Idle, Offered, Working, Quitting };

  void serve() {
    while (true) {
      await([](Phase Now) { return Now != Idle; });
      Phase Seen = Offered;
      if (State.compare_exchange_strong(Seen, Working)) {
        Work(Context);
        enter(Idle);
      } else if (Seen == Quitting) {
        return;
      }
    }
  }

  void enter(Phase Next) {
    State = Next;
    if (Sleepers > 0) {
      const std::lock_guard Lock(Mutex);
      Changed.notify_all();
    }
  }

  template <typename Predicate> void await(Predicate Holds) {
    constexpr int Spins = 4000;
    for (double Start = 0; SpinSeconds > 0 && !Rests;
         std::this_thread::yield()) {
      for (int Try = 0; Try < Spins; ++Try)
        if (Holds(State))
          return;
      if (const double Now = secondsNow(); Start == 0)
        Start = Now;
      else if (Now - Start > SpinSeconds)
        break;
    }
    std::unique_lock Lock(Mutex);
    ++Sleepers;
    Changed.wait(Lock, [&] { return Holds(State); });
    --Sleepers;
  }

  std::atomic<Phase> State = Idle;
  std::atomic<int> Sleepers = 0;
  std::atomic<bool> Rests = false;
  void (*Work)(void *) = nullptr;
  void *Context = nullptr;
  const double SpinSeconds = spinSeconds();
  std::mutex Mutex;
  std::condition_variable Changed;
  std::thread Thread; ///< Last, since it uses the others.
};

Pool::Pool() = default;
Pool::~Pool() = default;

int Pool::threadsInProcess() { return LivingWorkers; }

void Pool::place(size_t Number) const {
  if (!Places.empty())
    pthread_setaffinity_np(Workers[Number]->handle(), sizeof(cpu_set_t),
                           &Places[(Number + 1) % Places.size()]);
}

void Pool::bind(std::vector<cpu_set_t> NewPlaces) {
  Places = std::move(NewPlaces);
  for (size_t Number = 0; Number < Workers.size(); ++Number)
    place(Number);
}

void Pool::rest() {
  for (const std::unique_ptr<Worker> &Each : Workers)
    Each->rest();
}

void Pool::run(int Threads, void (*Work)(void *), void *Context) {
  size_t Others = Threads - 1;
  try {
    while (Workers.size() < Others) {
      Workers.push_back(std::make_unique<Worker>());
      place(Workers.size() - 1);
    }
  } catch (const std::exception &) {
    Others = Workers.size();
  }
  for (size_t Number = 0; Number < Others; ++Number)
    Workers[Number]->offer(Work, Context);
  Work(Context);
  for (size_t Number = 0; Number < Others; ++Number)
    Workers[Number]->withdraw();
}

} // namespace stencilc::runtime
