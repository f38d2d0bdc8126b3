#include "invocation/Summary.h"

#include "base/Clock.h"
#include "core/Effects.h"
#include "core/Settings.h"
#include "stencilc/call_site.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <link.h>
#include <mutex>
#include <pthread.h>
#include <span>
#include <unistd.h>
#include <utility>

namespace stencilc::runtime {
namespace {

/// It is held for nanoseconds. Unlike a mutex, it can be reset after `fork`.
class SpinLock {
public:
  bool tryLock() { return !IsHeld.exchange(true, std::memory_order_acquire); }
  void lock() {
    waitUntil([&] { return tryLock(); });
  }
  void unlock() { IsHeld.store(false, std::memory_order_release); }

private:
  std::atomic<bool> IsHeld = false;
};

/// What this copy of the runtime has seen. Each shared library has its own.
constinit struct {
  SpinLock Lock;
  Tallies *Loops = nullptr;
  /// It rises whenever `Loops` is given up, so that no visit uses it again.
  int Epoch = 1;
  /// It is no `double`, whose rounding would raise a flag before `main`.
  std::chrono::steady_clock::time_point Start;
  bool IsForked = false, IsPrinted = false;
  /// The divided loop that was entered last, until it is left. The threads that
  /// it starts are in no loop of their own, yet run its chains.
  Tally *Divided = nullptr;
} Process;

/// The outermost loop that a thread is in.
constinit thread_local struct {
  Tally *Loop = nullptr;
  int Epoch = 0, Line = 0;
  const char *File = nullptr;
} Outermost;

/// A child reports its own work alone. The parent's tallies are not freed,
/// since another thread may have been changing them.
void restartInChild() {
  Process.Loops = nullptr;
  Process.Divided = nullptr;
  ++Process.Epoch;
  Process.Start = std::chrono::steady_clock::now();
  Process.IsForked = true;
  Process.Lock.unlock();
}

[[gnu::constructor(101)]] void startRun() {
  Process.Start = std::chrono::steady_clock::now();
  pthread_atfork(nullptr, nullptr, restartInChild);
}

/// The path of the shared library that holds this code; empty in a program.
std::string ownLibrary() {
  const char *Path = "";
  dl_iterate_phdr(
      [](dl_phdr_info *Module, size_t, void *Result) {
        const auto Offset =
            reinterpret_cast<uintptr_t>(&Process) - Module->dlpi_addr;
        for (const auto &Part :
             std::span(Module->dlpi_phdr, Module->dlpi_phnum))
          if (Part.p_type == PT_LOAD && Offset - Part.p_vaddr < Part.p_memsz)
            *static_cast<const char **>(Result) = Module->dlpi_name;
        return 0;
      },
      static_cast<void *>(&Path));
  return Path;
}

/// Tells this summary from the others that may share its standard error.
std::string describeProcess() {
  std::string Text;
  if (const std::string Library = ownLibrary(); !Library.empty())
    Text += " since " + Library + " was loaded";
  for (const char *Name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"})
    if (const char *Rank = std::getenv(Name)) {
      Text.append(" on rank ").append(Rank);
      break;
    }
  if (Process.IsForked)
    Text += " in the forked process " + std::to_string(getpid());
  return Text;
}

void print(const Tallies *Loops) try {
  const double Now = secondsNow();
  const double Seconds = std::chrono::duration<double>(
                             std::chrono::steady_clock::now() - Process.Start)
                             .count();
  const std::string Table = Loops ? formatTallies(*Loops, Now, Seconds)
                                  : "stencilc: no optimised loop was entered\n";
  std::array<char, 64> Start{};
  std::snprintf(Start.data(), Start.size(), "stencilc: summary of %.3f s",
                Seconds);
  const std::string Text = Start.data() + describeProcess() + "\n" + Table;
  // The program's own output comes first, unless a thread is still writing it.
  if (ftrylockfile(stdout) == 0) {
    std::fflush(stdout);
    funlockfile(stdout);
  }
  // One write, so that the tables of several ranks do not mix.
  std::fwrite(Text.data(), 1, Text.size(), stderr);
} catch (const std::bad_alloc &) {
  std::fputs("stencilc: there is no memory for the summary\n", stderr);
}

/// At exit and in dlclose, after the program's own destructors.
[[gnu::destructor(101)]] void endRun() {
  if (!settings().Summary)
    return;
  const RuntimeArithmetic Hidden;
  // A signal handler may call `exit` on the very thread that has the lock.
  const double Deadline = secondsNow() + 1;
  bool IsLocked = false;
  waitUntil([&] {
    IsLocked = Process.Lock.tryLock();
    return IsLocked || secondsNow() > Deadline;
  });
  if (!IsLocked)
    return;
  const Tallies *Loops = std::exchange(Process.Loops, nullptr);
  ++Process.Epoch;
  Process.IsPrinted = true;
  Process.Lock.unlock();
  if (Loops || !Process.IsForked)
    print(Loops);
  delete Loops;
}

Tally &tallyAt(const char *File, int Line, Tallies &Among) {
  const auto Known = Among.find(ByPlace::View(Line, File));
  return Known != Among.end() ? Known->second : Among[{Line, File}];
}

} // namespace

bool Visit::isCounted() const { return Own && Epoch == Process.Epoch; }

void Visit::enter(double Now) try {
  Own = Outer = nullptr;
  Current = nullptr;
  if (Process.IsPrinted)
    return;
  if (!Process.Loops)
    Process.Loops = new Tallies;
  Epoch = Process.Epoch;
  IsOutermost = !Outermost.Loop || Outermost.Epoch != Epoch;
  // A recursive call, or another version of the same loop, is no part of it.
  if (!IsOutermost && ((Outermost.Loop->IsDivided && Kind != Form::Divided) ||
                       ByPlace::View(Line, File) !=
                           ByPlace::View(Outermost.Line, Outermost.File)))
    Outer = Outermost.Loop;
  if (IsOutermost && Kind == Form::OneStep && Process.Divided) {
    Outer = Process.Divided;
    IsOutermost = false;
  }
  Own = &tallyAt(File, Line, Outer ? Outer->Parts : *Process.Loops);
  ++Own->Entries;
  Own->IsDivided = Kind == Form::Divided;
  Own->Time.enter(Now);
  if (Outer)
    Outer->InParts.enter(Now);
  if (IsOutermost)
    Outermost = {Own, Epoch, Line, File};
  if (IsOutermost && Own->IsDivided)
    Process.Divided = Own;
} catch (const std::bad_alloc &) {
  Own = nullptr;
}

/// Whether the stay is counted. In a forked child it begins again.
bool Visit::resume() {
  if (Own && !isCounted())
    enter(TurnStart);
  return isCounted();
}

void Visit::begin(const char *InFile, int AtLine, Form OfKind) {
  File = InFile;
  Line = AtLine;
  Kind = OfKind;
  OptimizedUpdates = 0;
  TurnStart = secondsNow();
  const std::lock_guard Held(Process.Lock);
  enter(TurnStart);
}

void Visit::noteBatch(const char *Strategy, double Updates) {
  const std::lock_guard Held(Process.Lock);
  if (!resume())
    return;
  Current = &Own->Optimized;
  Current->Time.enter(TurnStart);
  Current->Updates += Updates;
  OptimizedUpdates += Updates;
  Own->LatestStrategy = Strategy;
}

void Visit::noteAsWritten(const char *Reason, int BlamedLine,
                          const std::array<Int, MaxAxes> &Grid) try {
  const std::lock_guard Held(Process.Lock);
  if (!resume())
    return;
  const auto Known = std::ranges::find(Own->AsWritten, std::string_view(Reason),
                                       &Outcome::Reason);
  Current = Known != Own->AsWritten.end()
                ? &*Known
                : &Own->AsWritten.emplace_back(Outcome{Reason});
  Current->Time.enter(TurnStart);
  Current->Line = BlamedLine;
  Current->Grid = Grid;
} catch (const std::bad_alloc &) {
  Current = nullptr;
}

void Visit::leaveOutcome(double Now, double UpdatesAsWritten) {
  if (Outcome *Left = std::exchange(Current, nullptr); Left && isCounted()) {
    Left->Time.leave(Now);
    Left->Updates += UpdatesAsWritten;
  }
}

void Visit::endTurn(double UpdatesAsWritten) {
  TurnStart = secondsNow();
  const std::lock_guard Held(Process.Lock);
  leaveOutcome(TurnStart, UpdatesAsWritten);
}

void Visit::end(double UpdatesAsWritten, const char *Strategy) try {
  const double Now = secondsNow();
  const std::lock_guard Held(Process.Lock);
  leaveOutcome(Now, UpdatesAsWritten);
  if (!isCounted())
    return;
  Own->Time.leave(Now);
  if (Outer)
    Outer->InParts.leave(Now);
  if (IsOutermost)
    Outermost.Loop = nullptr;
  if (Process.Divided == Own && !Own->Time.isRunning())
    Process.Divided = nullptr;
  if (Strategy)
    Own->Strategies[Strategy] += OptimizedUpdates;
} catch (const std::bad_alloc &) {
  // The latest strategy then stands for the main one.
  return;
}

} // namespace stencilc::runtime

using namespace stencilc::runtime;

void *stencilc_begin_loop(const char *File, int Line) {
  if (!settings().Summary)
    return nullptr;
  const RuntimeArithmetic Hidden;
  auto *Stay = new (std::nothrow) Visit;
  if (Stay)
    Stay->begin(File, Line, Visit::Form::Divided);
  return Stay;
}

void stencilc_end_loop(void **Handle) {
  if (auto *Stay = static_cast<Visit *>(*Handle)) {
    const RuntimeArithmetic Hidden;
    Stay->end(0, nullptr);
    delete Stay;
  }
}
