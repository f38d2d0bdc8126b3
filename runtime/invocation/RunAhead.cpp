#include "invocation/RunAhead.h"

#include "invocation/InputAhead.h"

#include <cerrno>

namespace stencilc::runtime {

/// Bisects for the first step whose guards fail. Those of step 0 hold.
static Int stepsWithinGuards(const Instance &Inst, Int Limit) {
  const auto Check = Inst.Region->guards.check;
  if (!Check || !Check(&Inst.Block, Limit - 1))
    return Limit;
  Int Holds = 1;
  for (Int Fails = Limit; Fails - Holds > 1;) {
    const Int Middle = Holds + (Fails - Holds) / 2;
    (Check(&Inst.Block, Middle - 1) ? Fails : Holds) = Middle;
  }
  return Holds;
}

/// Bounds the time and the memory that running ahead takes, since a
/// synchronisation point may never come. A step takes nanoseconds.
static Int stepsWorthFollowing(const Instance &Inst, Int Limit, bool MaySkip) {
  constexpr Int MostRecorded = 1 << 16;
  const stencilc_control &Control = Inst.Region->control;
  // Other ranks get the carried scalars only at the start of a batch.
  if (Control.waits_for_reductions || (Control.settle && Inst.Region->mpi))
    return 1;
  if (Control.carried_count)
    Limit = std::min(Limit, MostRecorded);
  if (Inst.Region->host.input_count)
    Limit = std::min(Limit, MostRecorded / 16);
  // A convergence loop is likely to stop long before its last step.
  if (Inst.Region->convergence.stops) {
    double Points = 0;
    for (const Box &Domain : Inst.Space.Domains)
      Points += pointsIn(Domain);
    Limit = std::min<Int>(Limit, std::clamp(16 * Points, 1e3, 1e7));
  }
  return std::min<Int>(Limit, MaySkip ? 1 << 26 : 1 << 22);
}

/// Sets the horizon's steps and line.
static void runControl(Instance &Inst, Int Limit, bool MaySkip,
                       Horizon &Ahead) {
  const stencilc_control &Control = Inst.Region->control;
  const size_t Count = Control.carried_count;
  const auto RecordStep = [&](Int Step) {
    Inst.Carried.resize((Step + 1) * Count);
    Inst.Block.carried = Inst.Carried.data();
    return &Inst.Carried[Step * Count];
  };
  Ahead.Steps = Limit;
  if (!Control.sync_point && !Count && !Control.waits_for_reductions)
    return;
  Ahead.Steps = Limit = stepsWorthFollowing(Inst, Limit, MaySkip);
  if (Count)
    Control.start(&Inst.Block, RecordStep(0));
  InputAhead Input;
  for (Int Step = 0; Step < Limit; ++Step) {
    if (Count && !Input.read(Inst, Step, RecordStep(Step))) {
      Ahead.Steps = Step;
      Ahead.Reason = "input";
      return;
    }
    const int Reached =
        Control.sync_point ? Control.sync_point(&Inst.Block, Step) : -1;
    if (Reached >= 0) {
      const stencilc_sync_point &Point = Control.sync_points[Reached];
      Ahead.Line = Step + 1 < Limit ? Point.line : Ahead.Line;
      Ahead.Steps = Step + !Point.before_stages;
      return;
    }
    if (Count && Step + 1 < Limit)
      Control.carry(&Inst.Block, Step, nullptr, RecordStep(Step + 1));
  }
}

/// Halves the steps until their arrays do not overlap, if fewer steps may help.
/// Returns the reason if none can run.
static const char *fitStorage(Instance &Inst, StorageCache &Checks,
                              Int &Steps) {
  for (;; Steps /= 2) {
    const char *Failed = Checks.bindAndCheck(Inst, Steps);
    if (!Failed || !growsWithTime(Inst) || Steps == 1)
      return Failed;
  }
}

Horizon findHorizon(Instance &Inst, StorageCache &Checks, Int Limit,
                    bool MaySkip, SumChecker &Sums) {
  const stencilc_region &Region = *Inst.Region;
  const stencilc_recheck &Recheck = Region.convergence.recheck;
  Limit = stepsWithinGuards(Inst, Limit);
  // With no end in sight, what grows with time is bounded a stretch at a time.
  if (growsWithTime(Inst))
    Limit = std::min<Int>(Limit, Region.control.steps ? INT32_MAX : 1 << 20);
  // Signals wait while the user's loop executes the steps again.
  if (Region.control.host_reexecutes && !Region.request.steady)
    Limit = std::min<Int>(Limit, 1 << 23);

  Horizon Ahead;
  // The storage check may find that host code reads what the steps write. That
  // makes a new synchronisation point, and the control must then run again.
  for (;; Limit = Ahead.Steps) {
    clearFlags();
    errno = 0;
    runControl(Inst, Limit, MaySkip, Ahead);
    Ahead.ControlRaised = errno || visibleFlags();
    if (Ahead.Steps == 0)
      return {0, Ahead.Reason ? Ahead.Reason : "host-statement", Ahead.Line};
    Ahead.Steps -= Recheck.last_as_written;
    if (Ahead.Steps == 0 || (Recheck.doubt_as_written && Sums.presumesDoubt()))
      return {0, "sum-order", Ahead.Line};
    const auto KnownReads = Inst.Block.written_reads;
    if (const char *Failed = fitStorage(Inst, Checks, Ahead.Steps))
      return {0, Failed, Ahead.Line};
    if (Inst.Block.written_reads != KnownReads)
      continue;
    // A spare row, for what `raiseControlEffects` computes.
    Inst.Carried.resize(Inst.Carried.size() + Region.control.carried_count);
    Inst.Block.carried = Inst.Carried.data();
    return Ahead;
  }
}

void raiseControlEffects(Instance &Inst, Int Steps) {
  const stencilc_control &Control = Inst.Region->control;
  const ProgramArithmetic Counted;
  for (Int Step = 0; Step + 1 < Steps; ++Step) {
    errno = 0;
    if (Control.sync_point)
      Control.sync_point(&Inst.Block, Step);
    if (Control.carried_count)
      Control.carry(&Inst.Block, Step, nullptr,
                    &Inst.Carried[Inst.Carried.size() - Control.carried_count]);
    raisedHere().merge({.Errno = errno, .When = {Step}});
  }
}

} // namespace stencilc::runtime
