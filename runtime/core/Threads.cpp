#include "core/Threads.h"

#include "base/Machine.h"
#include "base/Processors.h"
#include "core/Effects.h"
#include "core/Meeting.h"
#include "core/Pool.h"
#include "core/Signals.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <dirent.h>
#include <mutex>
#include <new>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <utility>

namespace stencilc::runtime {
namespace {

template <typename Function>
void onOpenMPTeam(const stencilc_openmp &OpenMP, Function Body) {
  OpenMP.parallel(
      [](void *Opaque, int Thread) {
        (*static_cast<Function *>(Opaque))(Thread);
      },
      &Body);
}

/// The threads of this process besides the caller and the pools.
int foreignThreads() {
  // The folder has a link for each thread, and two of its own.
  struct stat Tasks = {};
  stat("/proc/self/task", &Tasks);
  return std::max(0, static_cast<int>(Tasks.st_nlink) - 3 -
                         Pool::threadsInProcess());
}

std::vector<pid_t> listThreads() {
  std::vector<pid_t> All;
  const std::unique_ptr<DIR, int (*)(DIR *)> Folder(opendir("/proc/self/task"),
                                                    closedir);
  while (const dirent *Entry = Folder ? readdir(Folder.get()) : nullptr)
    All.push_back(std::atoi(Entry->d_name));
  return All;
}

int countUnion(const std::vector<cpu_set_t> &Masks) {
  cpu_set_t All{};
  for (const cpu_set_t &Each : Masks)
    CPU_OR(&All, &All, &Each);
  return CPU_COUNT(&All);
}

int processorsOfAllThreads() {
  std::vector<cpu_set_t> Masks;
  for (const pid_t Thread : listThreads())
    sched_getaffinity(Thread, sizeof(cpu_set_t), &Masks.emplace_back());
  return countUnion(Masks);
}

/// Differs for each thread, even for one that takes the place of another.
uint64_t callerId() {
  static std::atomic<uint64_t> Last = 0;
  static thread_local const uint64_t Own = ++Last;
  return Own;
}

/// The threads that serve one caller at a time.
struct Team {
  Pool Own;
  bool Borrows =
      false; ///< The caller has an OpenMP team, which serves instead.
  uint64_t Caller = 0;
  int Foreign = 0, Size = 0; ///< When that was found, and OpenMP's team size.
  int Processors = 0;        ///< In the places of its threads.
  double Checked = 0,
         Interval = 0; ///< The last look, and the time to the next.
  Team *Next = nullptr;

  void update(const stencilc_openmp &OpenMP);
  void survey(const stencilc_openmp &OpenMP);
};

void Team::update(const stencilc_openmp &OpenMP) {
  // Two teams that spin slow each other. A program that starts one is likely to
  // do so early, and a look costs about two microseconds.
  constexpr double LeastInterval = 20e-6, MostInterval = 2e-3;
  const double Now = secondsNow();
  const bool IsNew = Caller != callerId() || Size != OpenMP.team_size();
  if (!IsNew && Now - Checked < Interval)
    return;
  Checked = Now;
  Interval = std::clamp(2 * Interval, LeastInterval, MostInterval);
  const int Before = std::exchange(Foreign, foreignThreads());
  Caller = callerId();
  Size = OpenMP.team_size();
  if (IsNew || Foreign != Before)
    survey(OpenMP);
  if (Borrows)
    Own.rest();
}

/// OpenMP does not tell whether it has threads, or where it would bind them.
/// Starting a team shows both. If all of it is new, it is ended again.
void Team::survey(const stencilc_openmp &OpenMP) {
  constexpr int SoftPause = 1;
  const bool Binds = OpenMP.get_proc_bind() != 0;
  std::vector<cpu_set_t> Places(Binds ? Size : 1);
  auto NotePlace = [&](int Thread) {
    if (Thread < std::ssize(Places))
      sched_getaffinity(0, sizeof(cpu_set_t), &Places[Thread]);
  };
  Borrows = false;
  if (Foreign == 0 && !Binds) {
    NotePlace(0);
  } else {
    const std::vector<pid_t> Older = listThreads();
    std::atomic<int> Came = 0, New = 0;
    SignalHold Inherited;
    Inherited.hold();
    onOpenMPTeam(OpenMP, [&](int Thread) {
      NotePlace(Thread);
      ++Came;
      New += std::ranges::count(Older, syscall(SYS_gettid)) == 0;
    });
    Inherited.release();
    Borrows = New != Came - 1;
    if (!Borrows)
      OpenMP.pause_resource_all(SoftPause);
    Places.resize(std::min<size_t>(Places.size(), Came));
  }
  Processors = countUnion(Places);
  Own.bind(std::move(Places));
}

std::mutex IdleMutex;
Team *IdleTeams = nullptr;
thread_local bool HasLeased = false; ///< Since `restThreads`.

struct MakeIdle {
  void operator()(Team *Leased) const {
    const std::lock_guard Lock(IdleMutex);
    Leased->Next = std::exchange(IdleTeams, Leased);
  }
};
using Lease = std::unique_ptr<Team, MakeIdle>;

/// A team for as long as the result lives: the caller's last one, if that is
/// idle.
Lease leaseTeam(const stencilc_openmp &OpenMP) {
  std::unique_ptr<Team> Taken;
  {
    const std::lock_guard Lock(IdleMutex);
    Team **Link = &IdleTeams;
    while (*Link && (*Link)->Caller != callerId() && (*Link)->Next)
      Link = &(*Link)->Next;
    if (*Link)
      Taken.reset(std::exchange(*Link, (*Link)->Next));
  }
  if (!Taken)
    Taken = std::make_unique<Team>();
  HasLeased = true;
  Taken->update(OpenMP);
  return Lease(Taken.release());
}

/// At exit and in dlclose, after the program's own destructors. A forked child
/// has none of the threads.
[[gnu::destructor(101)]] void endTeams() {
  if (!IdleTeams || isForkedChild())
    return;
  const std::lock_guard Lock(IdleMutex);
  while (IdleTeams)
    delete std::exchange(IdleTeams, IdleTeams->Next);
}

/// Work that rounds, and flushes tiny values to zero, as the caller does.
struct Job {
  void (*Work)(void *);
  void *Context;
  femode_t Modes{};

  static void run(void *Opaque) {
    const Job &Self = *static_cast<const Job *>(Opaque);
    femode_t Own;
    fegetmode(&Own);
    fesetmode(&Self.Modes);
    Self.Work(Self.Context);
    fesetmode(&Own);
  }
};

/// The team keeps its size, since OpenMP would end the threads that are left
/// out. The program finds their flags and errno as it left them.
void runOnOpenMP(const stencilc_openmp &OpenMP, int Threads, Job &Shared) {
  onOpenMPTeam(OpenMP, [&](int Thread) {
    if (Thread == 0) {
      Shared.Work(Shared.Context);
    } else if (Thread < Threads) {
      const RuntimeArithmetic Hidden;
      Job::run(&Shared);
    }
  });
}

} // namespace

int threadsThatCanRun(const stencilc_openmp *OpenMP, int Wanted) try {
  if (Wanted <= 1)
    return Wanted;
  Wanted = std::min(Wanted, processorsOfQuota());
  const int Own = processorsOfCaller();
  if (Own >= Wanted || !OpenMP || isForkedChild())
    return std::min(Own, Wanted);
  // OpenMP, or the program, may have bound each thread to a place of its own.
  if (OpenMP->get_level() == 0)
    if (const Lease Mine = leaseTeam(*OpenMP); !Mine->Borrows)
      return OpenMP->get_proc_bind() != 0
                 ? std::clamp(Mine->Processors, Own, Wanted)
                 : Own;
  return std::clamp(processorsOfAllThreads(), Own, Wanted);
} catch (const std::bad_alloc &) {
  return Wanted;
}

void restThreads() {
  if (!std::exchange(HasLeased, false) || isForkedChild())
    return;
  const std::lock_guard Lock(IdleMutex);
  for (Team *Each = IdleTeams; Each; Each = Each->Next)
    if (Each->Caller == callerId()) {
      Each->Own.rest();
      Each->Interval = 0;
    }
}

bool holdSignalsOnTeam(const stencilc_openmp &OpenMP, bool Holds) try {
  if (isForkedChild() ||
      (Holds && (OpenMP.get_level() > 0 || !leaseTeam(OpenMP)->Borrows)))
    return false;
  onOpenMPTeam(OpenMP, [&](int Thread) {
    if (Thread > 0)
      Holds ? batchSignals().hold() : batchSignals().release();
  });
  return true;
} catch (const std::bad_alloc &) {
  return false;
}

} // namespace stencilc::runtime

void stencilc_run_on_threads(const stencilc_openmp *OpenMP, int Threads,
                             void (*Work)(void *), void *Context) {
  using namespace stencilc::runtime;
  if (Threads <= 1 || isForkedChild())
    return Work(Context);
  Job Shared{Work, Context};
  fegetmode(&Shared.Modes);
  if (Meeting *Led = Meeting::led())
    return Led->run(Threads, Job::run, &Shared);
  // A nested team has threads of its own, in its part of the places.
  if (OpenMP->get_level() > 0)
    return runOnOpenMP(*OpenMP, Threads, Shared);
  Lease Mine;
  try {
    Mine = leaseTeam(*OpenMP);
  } catch (const std::bad_alloc &) {
    return Work(Context);
  }
  if (Mine->Borrows)
    runOnOpenMP(*OpenMP, Threads, Shared);
  else
    Mine->Own.run(Threads, Job::run, &Shared);
}
