#include "invocation/Invocation.h"

#include "core/Signals.h"
#include "core/Threads.h"

#include <cmath>
#include <utility>

namespace stencilc::runtime {

const Strategy *forcedStrategy(const stencilc_region &Region) {
  const Strategy *Wanted = settings().Strategy;
  if (Wanted && Wanted != &tiling::AsWritten && appliesTo(Region, *Wanted))
    return Wanted;
  const char *Name = Region.request.strategy;
  return Name ? tiling::findStrategy(Name) : nullptr;
}

Invocation::Invocation(const stencilc_region &Region, RegionCache &Kept)
    : Region(Region), Host(Region, Kept), Chain(Region, Host) {
  Kept.Inst.Block.written_reads = 0;
  Host.Log.Start = settings().Log ? secondsNow() : 0;
  Request &Asked = Host.Asked;
  Asked = {.Threads = isForkedChild() ? 1 : Region.threads.max_threads(),
           .Forced = forcedStrategy(Region),
           .GroupSize = settings().Group};
  for (int Place = 0; Place <= MaxAxes; ++Place)
    Asked.Tile[Place] = settings().Tile[Place] ? settings().Tile[Place]
                                               : Region.request.tile[Place];
  for (const Executor *Each : Chain)
    Asked.Threads = Each->threads(Asked.Threads);
  MostThreads = Asked.Threads;
}

void Invocation::finish(double UpdatesAsWritten) {
  Host.Log.UpdatesAsWritten = UpdatesAsWritten;
  for (Executor *Each : Chain)
    Each->finish(Host.Log);
  if (TeamHoldsSignals)
    holdSignalsOnTeam(*Region.threads.openmp, false);
  Host.Meter.finish();
  if (settings().Verify)
    Verifier.report(Region, Host.Log);
  Host.Log.Start += Verifier.secondsAdded();
  if (settings().Log)
    printRecord(Region, Host.Log);
}

const char *Invocation::strategySoFar() const {
  // Some executors add their steps to the record only when they finish.
  return Host.Log.Device || &mainStrategy(Host.Log) != &tiling::AsWritten
             ? nameOfMainStrategy(Host.Log)
             : Host.Chosen.Best.Strategy->Name;
}

Int Invocation::decline(const char *Reason, Int Steps) {
  LastReason = Reason;
  Host.Log.Steps[tiling::AsWritten] += Steps;
  Host.Meter.ran(Steps);
  FollowsSample = false;
  if (!Host.Log.Reason)
    Host.Log.Reason = Reason;
  return 0;
}

void Invocation::noteProbes(Int Steps) {
  Host.Log.Probes += Steps;
  Host.Meter.ran(Steps);
}

BatchTraits Invocation::lastBatch() const {
  constexpr double Lead = 1.5;
  const Choice &Chosen = Host.Chosen;
  return {Chosen.StepSeconds,
          hasTimeTiles(Host),
          Chosen.Best.Threads > 1,
          HasSkipped,
          Chosen.SweptSeconds > Lead * Chosen.StepSeconds,
          Chosen.Best.Strategy->Packs ? Chosen.Best.Tile[0] : 0};
}

std::optional<Int> Invocation::agree(const stencilc_value *Parameters,
                                     Int Steps) {
  std::optional<Int> Agreed;
  for (Executor *Each : Chain)
    if (const auto Answer = Each->agree(Parameters, Agreed.value_or(Steps)))
      Agreed = Answer;
  return Agreed;
}

bool Invocation::insists() const {
  return std::ranges::any_of(Chain, &Executor::insists);
}

bool Invocation::anyHoldsResults() const {
  return std::ranges::any_of(Chain, &Executor::holdsResults);
}

void Invocation::beginTurn(const Turn &Next) {
  Share = Next;
  const bool IsAlone = Share.Runs == Contender::OneThread;
  const int Threads = IsAlone ? 1 : MostThreads;
  if (std::exchange(Host.Asked.Threads, Threads) != Threads)
    Host.Continued = 0;
  FollowsSample |= IsAlone;
  HasSkipped = false;
}

/// Binds the instance, finds the steps that can run, and chooses how. It takes
/// all the memory that cannot be done without.
Horizon Invocation::plan(const EntryState &Entry) try {
  Instance &Inst = Host.Inst;
  if (Inst.Space.Domains.empty())
    bindRegion(Inst, Region);
  Inst.Scratch.reserve(Inst.Kernels.ScratchBytes, Host.Asked.Threads);
  Inst.Block.parameters = Entry.Parameters;
  Inst.Space.Periods = Entry.Periods;
  const Box HullBefore = Inst.Space.Hull;
  bindDomains(Inst, Entry.Domains);
  Horizon Ahead =
      findHorizon(Inst, Host.Kept.Checks, Entry.Limit,
                  Region.fast_forward.skip && !Host.Continued, Host.Sums);
  if (const char *Failed =
          Ahead.Steps > 0 ? Recorder.plan(Inst, Ahead.Steps) : nullptr)
    return {0, Failed};
  if (Ahead.Line)
    Host.Log.LimitLine = Ahead.Line;
  // Host code finds the logged stores in the program's own arrays.
  if (!Recorder.stores().empty() && std::exchange(Host.Asked.MayPack, false))
    Host.Continued = 0;
  // If the choice stays the same, the clock cannot decide which kernels run.
  const bool KeepsChoice =
      Host.Continued && canRun(Inst, *Host.Chosen.Best.Strategy) &&
      std::ranges::equal(HullBefore.lo, Inst.Space.Hull.lo) &&
      std::ranges::equal(HullBefore.hi, Inst.Space.Hull.hi);
  if (Ahead.Steps > 0 && !KeepsChoice) {
    Host.Continued = 0;
    Chain.Cpu.choose(Ahead.Steps, !FollowsSample && !Recorder.observesSteps() &&
                                      maySkip(Host, Ahead.Steps));
  }
  return Ahead;
} catch (const std::bad_alloc &) {
  return {0, "out-of-memory"};
}

/// How many of the steps to compute before control returns to the user's loop.
Int Invocation::pacedSteps(Int Steps, int Traps) const {
  // A trap is taken when control returns. If output or a handler can show in
  // which step that was, it must be the very one.
  if (Traps && (Region.control.host_reexecutes || hasHandler(SIGFPE)))
    return 1;
  const Configuration &Best = Host.Chosen.Best;
  // A pass over interleaved rows ends on a whole step, so it is a band by
  // itself.
  const bool HasPasses =
      Best.Strategy->Packs && Host.Inst.Space.InterleavedBytes;
  return Pacer.steps(Steps, Host.Chosen.StepSeconds,
                     Best.sweeps() ? 1
                                   : ceilDiv(Best.Tile[0], HasPasses ? 2 : 1));
}

/// Keeps handlers from seeing arrays that are between two steps.
void Invocation::holdSignals(Int Steps) {
  // Seconds that hide the cost of a team's start, and of many system calls.
  constexpr double WorthATeam = 100e-6, WorthAsking = 20e-3;
  const Choice &Chosen = Host.Chosen;
  // A handler that interrupts one thread in one step sees nothing that it could
  // not have seen in the loop as written.
  if (Steps == 1 && Chosen.Best.Threads == 1 && Chosen.Sweep.Threads == 1)
    return;
  const double Seconds = Chosen.StepSeconds * Steps;
  batchSignals().hold();
  if (Seconds > WorthAsking)
    batchSignals().releaseUnhandled();
  if (!TeamHoldsSignals && Host.Asked.Threads > 1 && Seconds > WorthATeam)
    TeamHoldsSignals = holdSignalsOnTeam(*Region.threads.openmp, true);
}

/// Whether the executor at this place in the chain takes the batch.
bool Invocation::offer(Executor *const *Place, Batch &Next) {
  Executor &Candidate = **Place;
  if (&Candidate != &Chain.Cpu &&
      (hasAbsentStage(Host.Inst) || Recorder.observesSteps()))
    return false;
  const std::span Later(Place + 1, Chain.end());
  Next.RivalSeconds = INFINITY;
  for (const Executor *Rival : Later)
    Next.RivalSeconds = std::min(Next.RivalSeconds, Rival->cost(Next));
  if (!Candidate.accepts(Next) || Candidate.cost(Next) > Next.RivalSeconds)
    return false;
  for (Executor *Other : Chain)
    if (Other != &Candidate && Other->holdsResults())
      Other->synchronize();
  return Candidate.acquire(Next);
}

/// Passes the steps down the chain of executors, and returns how many ran.
/// Other processes may have `Agreed` on how many to compute.
Int Invocation::runBatch(Batch Next, std::optional<Int> Agreed) {
  const Int Available = Next.Steps;
  const bool OnlyStepwise = std::exchange(FollowsSample, false);
  Int Done = 0;
  for (Executor *const *Place = Chain.begin();; ++Place) {
    Executor &On = **Place;
    Next.Steps = Available;
    if (!On.isStepwise()) {
      if (OnlyStepwise || !offer(Place, Next))
        continue;
      Done += On.run({Done, Available});
      HasSkipped = Next.SkippedBy;
      On.release(Done, Host.Reduced.data());
      if (Done == Available || Next.Stopped)
        return Done;
      continue;
    }

    Next.Steps = std::min(
        Available,
        Done + (Agreed ? *Agreed : pacedSteps(Available - Done, Next.Traps)));
    const Int InTurn =
        Done ? Available : stepsOfTurn(Share, Available, lastBatch());
    const bool IsCutByTurn = InTurn < Next.Steps;
    Next.Steps = std::min(Next.Steps, InTurn);
    FollowsSample = IsCutByTurn && Share.IsSample;
    // If skipping left many steps, it is better to skip again than to go on.
    if (Next.SkippedBy && Next.Steps < Available && !Region.convergence.stops)
      Next.Steps = Done + 1;
    if (!offer(Place, Next))
      continue;
    const bool IsCutShort = Next.Steps < Available && !Next.SkippedBy;
    Pacer.begin(Next.Steps - Done, IsCutShort && !IsCutByTurn);
    Done = Stepwise.run(On, {Done, Next.Steps});
    On.release(Done, Host.Reduced.data());
    // Such a batch says little about the time of later ones.
    HasSkipped |= Host.StepsSaved > 0;
    Pacer.discount(std::exchange(Host.StepsSaved, 0));
    if (Next.SkippedBy || Done < Next.Steps)
      Pacer.cancel();
    Host.Continued =
        IsCutShort && Done == Next.Steps ? Host.Continued + Done : 0;
    return Done;
  }
}

Int Invocation::advance(const EntryState &Entry, stencilc_value *ExitValues) {
  Instance &Inst = Host.Inst;
  LastReason = "other-rank";
  Host.Meter.expect(Entry.Limit);
  beginTurn(Entry.Share);
  // A handler must not look at the arrays while some results are elsewhere.
  if (Host.Continued && anyHoldsResults())
    batchSignals().hold();
  const Horizon Ahead = plan(Entry);
  if (Ahead.Steps == 0)
    decline(Ahead.Reason);
  const std::optional<Int> Agreed = agree(
      Entry.Parameters, Ahead.Steps ? pacedSteps(Ahead.Steps, Entry.Traps) : 0);
  if (Agreed.value_or(Ahead.Steps) == 0)
    return 0;
  if (settings().Verify)
    Verifier.save(Inst, Ahead.Steps);

  // The arrays change from here on, and nothing below can fail.
  holdSignals(Ahead.Steps);
  const Int Steps = runBatch(
      {Inst, Host.Asked, Host.Chosen, Ahead.Steps, Entry.Limit, Entry.Traps},
      Agreed);
  if (Steps == 0) {
    Verifier.discard();
    return decline("sum-order");
  }
  if (Ahead.ControlRaised)
    raiseControlEffects(Inst, Steps);
  if (const auto GiveExitValues = Region.control.exit_values)
    callAsProgram(0, Steps - 1, [&] {
      GiveExitValues(&Inst.Block, Steps - 1, Host.Reduced.data(), ExitValues);
    });
  for (int Stage = 0; Stage < Region.stage_count; ++Stage)
    Host.Log.Updates +=
        pointsIn(Inst, Stage, Steps / 2) * static_cast<double>(Steps);
  const std::optional<Int> Repeat =
      Verifier.rewind(Inst, Steps, Host.Reduced.data());
  if (Repeat)
    raisedHere() = {};
  else if (Region.host.replays)
    Recorder.begin(Inst, Steps, Host.Reduced.data(), ExitValues);
  return Repeat.value_or(Steps);
}

void Invocation::resume() {
  Recorder.end();
  Pacer.end();
  if (!anyHoldsResults() || !batchSignals().anyPending())
    return;
  const RuntimeArithmetic Hidden;
  for (Executor *Each : Chain)
    Each->synchronize();
}

} // namespace stencilc::runtime
