// The part of a visit that finds how many steps may run before the loop's own
// statements must.
#include "core/Visit.h"

#include "core/Effects.h"
#include "core/Guards.h"

#include <cerrno>

namespace stencilc::runtime {

/// Runs the loop's scalar control ahead of the stages, and records the carried
/// scalars on the way.
Int Visit::stepsBeforePause(Int Limit) {
  const stencilc_region &Region = *Inst.Region;
  const size_t Count = Region.control.carried_count;
  if (Count) {
    constexpr Int LongestRecord = 1 << 16;
    Limit = Region.control.waits_for_reductions
                ? 1
                : std::min(Limit, LongestRecord);
    Inst.Carried.resize(Count);
    Inst.Block.carried = Inst.Carried.data();
    Region.control.start(&Inst.Block, Inst.Carried.data());
  }
  // A loop that may stop on a reduction is not worth following to its end.
  if (Region.convergence.stops && (Region.control.sync_point || Count)) {
    double Points = 0;
    for (const Box &Domain : Inst.Space.Domains)
      Points += pointsIn(Domain);
    Limit = std::min<Int>(Limit, std::clamp(16 * Points, 1e3, 1e7));
  }
  if (!Region.control.sync_point && !Count)
    return Limit;
  // Running ahead takes nanoseconds a step, and a pause may never come.
  Limit = std::min<Int>(
      Limit, Region.fast_forward.skip && !Continued ? 1 << 26 : 1 << 22);
  for (Int Step = 0;; ++Step) {
    if (const int Pause = Region.control.sync_point
                              ? Region.control.sync_point(&Inst.Block, Step)
                              : -1;
        Pause >= 0) {
      if (Step + 1 < Limit)
        Log.LimitLine = Region.control.sync_points[Pause].line;
      return Step + !Region.control.sync_points[Pause].before_stages;
    }
    if (Step + 1 == Limit)
      return Limit;
    if (Count) {
      Inst.Carried.resize((Step + 2) * Count);
      Inst.Block.carried = Inst.Carried.data();
      Region.control.carry(&Inst.Block, Step, nullptr,
                           &Inst.Carried[(Step + 1) * Count]);
    }
  }
}

/// Counts what the control raises in the steps that ran, and in no later one.
void Visit::countControl(Int Steps) {
  const stencilc_region &Region = *Inst.Region;
  const ProgramArithmetic Counted;
  for (Int Step = 0; Step + 1 < Steps; ++Step) {
    errno = 0;
    if (Region.control.sync_point)
      Region.control.sync_point(&Inst.Block, Step);
    if (Region.control.carried_count)
      Region.control.carry(
          &Inst.Block, Step, nullptr,
          &Inst.Carried[(Step + 1) * Region.control.carried_count]);
    raisedHere().merge({.Errno = errno, .When = {Step}});
  }
}

/// The number of steps for which the guards hold and no pause comes.
Int Visit::prepare(Int Limit) {
  const stencilc_region &Region = *Inst.Region;
  if (Region.guards.check && Region.guards.check(&Inst.Block, Limit - 1)) {
    Int Holds = 1;
    for (Int Fails = Limit; Fails - Holds > 1;) {
      const Int Middle = Holds + (Fails - Holds) / 2;
      (Region.guards.check(&Inst.Block, Middle - 1) ? Fails : Holds) = Middle;
    }
    Limit = Holds;
  }
  // With no end in sight, what grows with time is bounded a stretch at a time.
  const bool Grows =
      std::ranges::any_of(Inst.stages(), moves) ||
      std::any_of(Region.buffers, Region.buffers + Region.buffer_count,
                  [](const stencilc_buffer &B) { return B.by_step; });
  if (Grows)
    Limit = std::min<Int>(Limit, Region.control.steps ? INT32_MAX : 1 << 20);

  // Signals wait while the user's loop goes through the steps again.
  if (Region.control.host_reexecutes && !Region.request.steady)
    Limit = std::min<Int>(Limit, 1 << 23);

  clearFlags();
  errno = 0;
  Int Steps = stepsBeforePause(Limit);
  ControlRaised = errno || visibleFlags();
  if (Steps == 0)
    return decline("host-statement");
  Steps -= Region.convergence.recheck.last_as_written;
  if (Steps == 0 ||
      (Region.convergence.recheck.doubt_as_written && Sums.presumesDoubt()))
    return decline("sum-order");
  for (;; Steps /= 2) {
    bindFootprints(Inst, Steps);
    const auto Known = Inst.Block.written_reads;
    const char *Failed = checkStorage(Inst, Steps);
    if (!Failed)
      return Inst.Block.written_reads == Known ? Steps : prepare(Steps);
    if (!Grows || Steps == 1)
      return decline(Failed);
  }
}

} // namespace stencilc::runtime
