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
  const stencilc_region &Region = *R.Region;
  const size_t Count = Region.carried_count;
  if (Count) {
    constexpr Int LongestRecord = 1 << 16;
    Limit = Region.control_waits ? 1 : std::min(Limit, LongestRecord);
    R.Carried.resize(Count);
    R.Block.carried = R.Carried.data();
    Region.start(&R.Block, R.Carried.data());
  }
  // A loop that may stop on a reduction is not worth following to its end.
  if (Region.stops && (Region.pause || Count)) {
    double Points = 0;
    for (const Box &Domain : R.Domains)
      Points += pointsIn(Domain);
    Limit = std::min<Int>(Limit, std::clamp(16 * Points, 1e3, 1e7));
  }
  if (!Region.pause && !Count)
    return Limit;
  // Running ahead takes nanoseconds a step, and a pause may never come.
  Limit = std::min<Int>(Limit, Region.skip && !Continued ? 1 << 26 : 1 << 22);
  for (Int Step = 0;; ++Step) {
    if (const int Pause = Region.pause ? Region.pause(&R.Block, Step) : -1;
        Pause >= 0) {
      if (Step + 1 < Limit)
        Log.LimitLine = Region.pauses[Pause].line;
      return Step + !Region.pauses[Pause].before_stages;
    }
    if (Step + 1 == Limit)
      return Limit;
    if (Count) {
      R.Carried.resize((Step + 2) * Count);
      R.Block.carried = R.Carried.data();
      Region.carry(&R.Block, Step, nullptr, &R.Carried[(Step + 1) * Count]);
    }
  }
}

/// Counts what the control raises in the steps that ran, and in no later one.
void Visit::countControl(Int Steps) {
  const stencilc_region &Region = *R.Region;
  const ProgramArithmetic Counted;
  for (Int Step = 0; Step + 1 < Steps; ++Step) {
    errno = 0;
    if (Region.pause)
      Region.pause(&R.Block, Step);
    if (Region.carried_count)
      Region.carry(&R.Block, Step, nullptr,
                   &R.Carried[(Step + 1) * Region.carried_count]);
    raisedHere().merge({.Errno = errno, .When = {Step}});
  }
}

/// The number of steps for which the guards hold and no pause comes.
Int Visit::prepare(Int Limit) {
  const stencilc_region &Region = *R.Region;
  if (Region.check && Region.check(&R.Block, Limit - 1)) {
    Int Holds = 1;
    for (Int Fails = Limit; Fails - Holds > 1;) {
      const Int Middle = Holds + (Fails - Holds) / 2;
      (Region.check(&R.Block, Middle - 1) ? Fails : Holds) = Middle;
    }
    Limit = Holds;
  }
  // With no end in sight, what grows with time is bounded a stretch at a time.
  const bool Grows =
      std::ranges::any_of(R.stages(), moves) ||
      std::any_of(Region.buffers, Region.buffers + Region.buffer_count,
                  [](const stencilc_buffer &B) { return B.by_step; });
  if (Grows)
    Limit = std::min<Int>(Limit, Region.steps ? INT32_MAX : 1 << 20);

  // Signals wait while the user's loop goes through the steps again.
  if (Region.replays && !Region.steady)
    Limit = std::min<Int>(Limit, 1 << 23);

  clearFlags();
  errno = 0;
  Int Steps = stepsBeforePause(Limit);
  ControlRaised = errno || visibleFlags();
  if (Steps == 0)
    return decline("host-statement");
  Steps -= Region.retake.last_as_written;
  if (Steps == 0 || (Region.retake.doubt_as_written && Sums.presumesDoubt()))
    return decline("sum-order");
  for (;; Steps /= 2) {
    bindArrays(R, Steps);
    const auto Known = R.Block.written_reads;
    const char *Failed = checkStorage(R, Steps);
    if (!Failed)
      return R.Block.written_reads == Known ? Steps : prepare(Steps);
    if (!Grows || Steps == 1)
      return decline(Failed);
  }
}

} // namespace stencilc::runtime
