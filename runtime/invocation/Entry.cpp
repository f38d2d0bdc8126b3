// The functions that call sites reach. Steps that are to run as written turn
// back here, before anything is bound or the machine is examined.
#include "core/Effects.h"
#include "core/Signals.h"
#include "core/Threads.h"
#include "invocation/Bypass.h"
#include "invocation/RegionState.h"

#include <cmath>

using namespace stencilc;
using namespace stencilc::runtime;

namespace {

/// What the call site keeps for one invocation.
struct [[gnu::may_alias]] CallSite {
  /// The steps that run as written before the next call, the current one
  /// included. The call site counts them down.
  Int Countdown;
  Int Granted;  ///< What it started from; 0 if no call is to follow.
  Int Failures; ///< The steps since a batch last ran.
  RegionState *State;
};
static_assert(sizeof(CallSite) <= STENCILC_INVOCATION_WORDS * sizeof(Int));

constinit thread_local Bypass AsWrittenAgain;

Invocation &invocationOf(RegionState &State) {
  if (!State.Current)
    State.Current.emplace(*State.Region, State.Kept);
  return *State.Current;
}

/// Whether anything but speed decides how the region's steps are to run.
bool isDirected(const stencilc_region &Region) {
  return Region.request.steady || forcedStrategy(Region) || settings().Verify ||
         settings().Tune || hasRemoteExecutor(Region);
}

void runAsWritten(CallSite &Site, Int Steps) {
  Site.Countdown = Site.Granted = Steps;
}

/// Lets later invocations of `Steps` steps run as written if this one has only
/// begun, for at most `Most` steps in all. Returns how many those are.
Int bypassLater(const RegionState &State, const stencilc_value *Parameters,
                Int Steps, Int Most) {
  if (State.Current || State.Counted || Steps < 1)
    return 0;
  return Steps *
         AsWrittenAgain.open(*State.Region, Parameters, Steps, Most / Steps);
}

/// After a check has failed. The longer checks have failed, and the shorter a
/// step is, the more steps go by before they are made again.
void backOff(CallSite &Site, double StepSeconds) {
  constexpr Int Tolerated = 3, ShareOfStreak = 8;
  constexpr double HidesACheck = 20e-6;
  if (Site.Failures >= Tolerated && !isDirected(*Site.State->Region))
    runAsWritten(Site, 1 + std::max<Int>(Site.Failures / ShareOfStreak,
                                         HidesACheck / StepSeconds));
  Site.Failures += std::max(1LL, Site.Granted);
}

void countReason(RegionState &State, const char *Reason) {
  if (State.Counted)
    State.Counted->noteReason(Reason);
}

void noteReason(RegionState &State, const char *Reason) {
  countReason(State, Reason);
  if (settings().Log || settings().Verify || State.Current)
    invocationOf(State).decline(Reason);
}

/// `Final` is for a reason that later steps will have too.
Int decline(CallSite &Site, const stencilc_value *Parameters,
            const char *Reason, bool Final, double StepSeconds = INFINITY) {
  RegionState &State = *Site.State;
  if (Final)
    Site.Countdown = Unbounded;
  else
    backOff(Site, StepSeconds);
  noteReason(State, Reason);
  if (Parameters && hasRemoteExecutor(*State.Region))
    invocationOf(State).agree(Parameters, Final ? -1 : 0);
  return 0;
}

/// Accounts for the steps since the last call of the entry.
void endTurn(CallSite &Site) {
  RegionState &State = *Site.State;
  const Int AsWritten =
      Site.Granted ? Site.Granted - std::max(0LL, Site.Countdown - 1) : 0;
  Site.Granted = 0;
  if (State.Current && State.Timer.isProbing())
    State.Current->noteProbes(AsWritten);
  else if (State.Current && AsWritten > 1)
    State.Current->decline(nullptr, AsWritten - 1);
  State.Timer.endTurn(AsWritten);
}

bool hasEmptyStage(const stencilc_region &Region,
                   std::span<const Box> Domains) {
  for (int Stage = 0; Stage < Region.stage_count; ++Stage)
    if (const stencilc_stage &S = Region.stages[Stage];
        isEmpty(Domains[Stage]) && !S.optional && !moves(S) && !S.locate)
      return true;
  return false;
}

/// Whether the runtime is to take even a loop that is too small to gain. The
/// last steps of a long invocation are such a case, since its set-up is already
/// paid.
bool takesSmallLoop(RegionState &State) {
  const stencilc_region &Region = *State.Region;
  return State.Timer.hasBegun() || (State.Current && State.Current->hasRun()) ||
         Region.request.steady || forcedStrategy(Region) ||
         (hasRemoteExecutor(Region) && invocationOf(State).insists());
}

/// Gives the next steps to the runtime or to the loop as written.
Int takeTurn(CallSite &Site, EntryState Entry, double StepSeconds,
             stencilc_value *ExitValues) {
  RegionState &State = *Site.State;
  const stencilc_region &Region = *State.Region;
  if (settings().Log)
    invocationOf(State);
  if (settings().Probe && !isDirected(Region)) {
    const bool MayEndSooner =
        Region.convergence.stops || Entry.Limit == Unbounded;
    Entry.Share = State.Timer.beginTurn(
        StepSeconds, MayEndSooner ? 1 : Entry.Limit, Entry.Limit);
  }
  if (Entry.Share.Runs == Contender::AsWritten) {
    runAsWritten(Site, Entry.Share.Steps);
    restThreads();
    if (Entry.Share.IsSample) {
      countReason(State, "probe");
      return 0;
    }
    noteReason(State, "slower");
    State.Timer.noteBypassed(bypassLater(State, Entry.Parameters, Entry.Limit,
                                         Entry.Share.Steps - Entry.Limit));
    return 0;
  }
  Invocation &Own = invocationOf(State);
  const Int Steps = Own.advance(Entry, ExitValues);
  if (Steps == 0) {
    countReason(State, Own.lastReason());
    backOff(Site, StepSeconds);
  } else {
    Site.Failures = 0;
    State.Timer.noteBatch(Steps, Own.lastBatch());
  }
  return Steps;
}

/// Checks the guards and the size, and takes a turn if they allow it.
Int decide(CallSite &Site, const stencilc_value *Parameters, int Traps,
           stencilc_value *ExitValues) {
  RegionState &State = *Site.State;
  const stencilc_region &Region = *State.Region;
  if (const auto Answer = State.Current
                              ? State.Current->verification().takeStep()
                              : std::nullopt)
    return *Answer;
  if (!Parameters)
    return decline(Site, Parameters, "no-kernel", true);
  // The summary needs the domains even then, to give a rate.
  const bool IsAsked = settings().Strategy == &tiling::AsWritten;
  if (IsAsked && !settings().Summary)
    return decline(Site, Parameters, "asked", true);

  const stencilc_block Block = {Parameters, nullptr, nullptr, nullptr, 0};
  if (const char *Failed =
          Region.guards.check ? Region.guards.check(&Block, 0) : nullptr)
    return decline(Site, Parameters, IsAsked ? "asked" : Failed, IsAsked);
  const Int Limit = Region.control.steps
                        ? std::min(Region.control.steps(&Block), Unbounded)
                        : Unbounded;

  Box Periods{};
  Region.bounds(&Block, State.Bounds.data(), &Periods);
  if (State.Counted)
    State.Counted->noteDomains(State.Bounds, Limit);
  if (IsAsked)
    return decline(Site, Parameters, "asked", true);
  const double StepSeconds = secondsAsWritten(Region, State.Bounds, Limit);
  if (const double Seconds = StepSeconds * static_cast<double>(Limit);
      State.Overheads.outweigh(Seconds) && !takesSmallLoop(State)) {
    decline(Site, Parameters, "small", Limit > 1);
    if (isBrieferThanAnEntry(Seconds))
      bypassLater(State, Parameters, Limit, Unbounded);
    return 0;
  }
  if (Limit < 1 || hasEmptyStage(Region, State.Bounds))
    return decline(Site, Parameters, "empty-sweep", false, StepSeconds);
  return takeTurn(Site, {Parameters, Limit, State.Bounds, Periods, Traps},
                  StepSeconds, ExitValues);
}

[[gnu::noinline]] Int advance(CallSite &Site, const stencilc_region &Region,
                              const stencilc_value *Parameters,
                              stencilc_value *ExitValues) {
  const RuntimeArithmetic Hidden;
  if (!Site.State)
    Site.State = takeState(Region);
  if (!Site.State)
    return 0;
  RegionState &State = *Site.State;
  endTurn(Site);
  if (State.Counted)
    State.Counted->endTurn(Site.Countdown);
  else if (settings().Log || settings().Summary)
    State.Counted.emplace(Region, Parameters);
  const Int Steps = decide(Site, Parameters, Hidden.traps(), ExitValues);
  if (State.Counted)
    State.Counted->noteResult(State.Current ? &*State.Current : nullptr,
                              Site.Countdown);
  return Steps;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are the C header's.
long long stencilc_advance_v3(const stencilc_region *region, void *invocation,
                              const void *parameters, void *exit_values) {
  // NOLINTEND(readability-identifier-naming)
  CallSite &Site = *static_cast<CallSite *>(invocation);
  if (Site.Countdown)
    return 0;
  const auto *Parameters = static_cast<const stencilc_value *>(parameters);
  if (!Site.State && Parameters)
    Site.Countdown = AsWrittenAgain.take(*region, Parameters);
  if (Site.Countdown) {
    if (region->control.host_reexecutes)
      stencilc_resume(invocation);
    return 0;
  }
  if (!region->control.host_reexecutes)
    stencilc_resume(invocation);
  const Int Steps = advance(Site, *region, Parameters,
                            static_cast<stencilc_value *>(exit_values));
  if (Steps <= 0)
    stencilc_resume(invocation);
  return Steps;
}

static Verification &verificationOf(void *Words) {
  return static_cast<CallSite *>(Words)->State->Current->verification();
}

// NOLINTBEGIN(readability-identifier-naming): the names are the C header's.
void stencilc_compare_integer(void *invocation, const char *name,
                              long long as_written, long long optimized) {
  const RuntimeArithmetic Hidden;
  verificationOf(invocation).compare(name, as_written, optimized);
}

void stencilc_compare_float(void *invocation, const char *name,
                            float as_written, float optimized) {
  const RuntimeArithmetic Hidden;
  verificationOf(invocation).compare(name, as_written, optimized);
}

void stencilc_compare_double(void *invocation, const char *name,
                             double as_written, double optimized) {
  const RuntimeArithmetic Hidden;
  verificationOf(invocation).compare(name, as_written, optimized);
}

void stencilc_swept(void *invocation) {
  const RuntimeArithmetic Hidden;
  verificationOf(invocation).swept();
}
// NOLINTEND(readability-identifier-naming)

// NOLINTNEXTLINE(readability-identifier-naming): the name is the C header's.
void stencilc_resume(void *invocation) {
  if (RegionState *State = static_cast<CallSite *>(invocation)->State;
      State && State->Current) {
    State->Current->resume();
    State->Timer.noteResumed();
  }
  batchSignals().release();
  deliverEffects();
}

// NOLINTNEXTLINE(readability-identifier-naming): the name is the C header's.
void stencilc_hold(void *invocation) {
  stencilc_resume(invocation);
  batchSignals().hold();
}

[[gnu::noinline]] static void endInvocation(CallSite &Site) {
  stencilc_resume(&Site);
  if (!Site.State)
    return;
  {
    const RuntimeArithmetic Hidden;
    endTurn(Site);
    RegionState &State = *Site.State;
    State.Timer.endInvocation();
    if (State.Counted)
      State.Counted->close(State.Current ? &*State.Current : nullptr,
                           Site.Countdown);
    else if (State.Current)
      State.Current->finish(0);
    State.Counted.reset();
    State.Current.reset();
    giveBack(Site.State);
  }
  deliverEffects();
}

// NOLINTNEXTLINE(readability-identifier-naming): the name is the C header's.
void stencilc_leave(void *invocation) {
  // An invocation that took the bypass has nothing to give back.
  if (CallSite &Site = *static_cast<CallSite *>(invocation);
      Site.State || !Site.Countdown)
    endInvocation(Site);
}
