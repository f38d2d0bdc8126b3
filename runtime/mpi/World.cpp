#include "mpi/World.h"

#include "base/Machine.h"
#include "core/Effects.h"
#include "core/Signals.h"
#include "mpi/Archive.h"
#include "stencilc/mpi.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <unistd.h>
#include <utility>

// These are linked only if the program refers to MPI_Init (see OwnInit.cpp), or
// makes a slab.
#pragma weak stencilc_slab_create
// NOLINTNEXTLINE(readability-identifier-naming): it is a C name.
extern "C" [[gnu::weak]] const bool stencilc_program_uses_mpi;

namespace stencilc::runtime::mpi {

static const Cluster *TheWorld = nullptr;
static std::atomic<bool> Acquired = false, CommandRunning = false;

static auto &regions() {
  static auto &All = *new std::map<unsigned long long, const stencilc_region *>;
  return All;
}

const Cluster *world() { return isForkedChild() ? nullptr : TheWorld; }

bool programUsesMpi() {
  int Started = 0;
  MPI_Initialized(&Started);
  return &stencilc_program_uses_mpi || &stencilc_slab_create ||
         (Started && !TheWorld);
}

bool isRegistered(const stencilc_region &Region) {
  return regions().contains(Region.id);
}

bool acquireWorld() { return !Acquired.exchange(true); }
void releaseWorld() { Acquired = false; }

void sendCommand(Command Next) {
  CommandRunning = true;
  fegetmode(&Next.Arithmetic);
  broadcast(TheWorld->Ranks, 0, &Next, sizeof Next);
}

void endCommands() { CommandRunning = false; }

static void load(const Cluster &Ranks, Int Bytes,
                 std::unique_ptr<RankWorker> &Worker) {
  std::string Text(Bytes, 0);
  broadcast(Ranks.Ranks, 0, Text.data(), Bytes);
  auto [Next, Plan, Kept, Sent] = Archive::load<JobUpdate>(std::move(Text));
  if (!regions().contains(Next.Id))
    fail("rank " + std::to_string(Ranks.Rank) +
         " runs another program than rank 0");
  const stencilc_region &Region = *regions()[Next.Id];
  if (!Worker)
    Worker = std::make_unique<RankWorker>(
        Region, Ranks, std::min(Ranks.Threads, Region.threads.max_threads()));
  ShadowAllocations Memory;
  for (const int Number : Kept)
    Memory.push_back(Number < 0 ? nullptr : Worker->Own->Memory[Number]);
  Worker->Own.reset();
  Worker->Own = std::make_unique<BoundJob>(Region, std::move(Next), Memory);
  Worker->Plan = std::move(Plan);
  for (size_t Number = 0; Number < Kept.size(); ++Number)
    if (Sent[Ranks.Rank][Number])
      Worker->scatter(Ranks.Rank, Number);
}

static void serve(const Cluster &Ranks) {
  // Rank 0 may run for long by itself, and should have the cores meanwhile.
  constexpr double LongestNap = 2e-3;
  std::unique_ptr<RankWorker> Worker;
  while (true) {
    Command Next;
    RequestSet Arriving;
    Arriving.broadcast(Ranks.Ranks, 0, &Next, sizeof Next);
    const double Start = secondsNow();
    Arriving.wait(BackOff(LongestNap));
    if (Worker)
      Worker->Stats.Idle += Worker->Threads * (secondsNow() - Start);
    fesetmode(&Next.Arithmetic);
    switch (Next.What) {
    case Command::Load:
      load(Ranks, Next.Count, Worker);
      break;
    case Command::Compute:
      Worker->compute(Next.First, Next.Count);
      break;
    case Command::Reduce:
      Worker->reduce(Next.First, Next.Reduced.data());
      break;
    case Command::Gather:
      Worker->gather();
      allGather(Ranks.Ranks, std::exchange(raisedHere(), {}));
      break;
    case Command::Close:
      allGather(Ranks.Ranks, Worker->Stats);
      Worker.reset();
      break;
    case Command::Quit:
      return;
    }
  }
}

/// It is registered first, so it runs after the program's own exit handlers.
static void stopOtherRanks(int Status, void *) {
  if (!world())
    return;
  // Another thread, or a signal handler, ends the program inside a region.
  if (CommandRunning) {
    std::fflush(nullptr);
    MPI_Abort(MPI_COMM_WORLD, Status);
  }
  sendCommand({Command::Quit});
  TheWorld = nullptr;
  // The launcher kills the job once any rank ends with an error.
  std::fflush(nullptr);
  MPI_Finalize();
}

[[gnu::constructor(STENCILC_REGISTER_PRIORITY + 1)]] static void start() {
  // A program that rank 0 starts inherits the launcher's variables.
  constexpr const char *Inherited = "STENCILC_INSIDE_RANK";
  if (!launchedRanks() || programUsesMpi() || std::getenv(Inherited))
    return;
  int Provided = 0;
  SignalHold ForItsThreads;
  ForItsThreads.hold();
  PMPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &Provided);
  ForItsThreads.release();
  setenv(Inherited, "1", /*overwrite=*/1);
  const Cluster &Ranks = *new Cluster(survey(MPI_COMM_WORLD));
  if (Ranks.Rank == 0) {
    TheWorld = &Ranks;
    on_exit(stopOtherRanks, nullptr);
    at_quick_exit([] { stopOtherRanks(1, nullptr); });
    return;
  }
  try {
    serve(Ranks);
  } catch (const std::bad_alloc &) {
    fail("rank " + std::to_string(Ranks.Rank) + " is out of memory");
  }
  MPI_Finalize();
  _exit(0);
}

} // namespace stencilc::runtime::mpi

// NOLINTNEXTLINE(readability-identifier-naming): the name is the C header's.
void stencilc_register(const stencilc_region *Region) {
  stencilc::runtime::mpi::regions().emplace(Region->id, Region);
}
