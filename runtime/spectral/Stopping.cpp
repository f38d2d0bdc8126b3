#include "spectral/Stopping.h"

#include "spectral/Audit.h"

#include <bit>

namespace stencilc::spectral {

constexpr Withheld StopNeedsRelaxed = {"stop-needs-relaxed"};
/// No loop goes on for a change that is smaller, and stops for this one.
constexpr double HugeChange = std::numeric_limits<float>::max();
/// After this many steps a jump's error has been smoothed, and moves a change
/// no more than the rounding of the steps that it replaced.
constexpr int64_t SmoothingSteps = 64;

/// The last of [Lo, Hi] for which `Holds`, given that it holds up to there.
template <typename Function>
static int64_t lastWhere(int64_t Lo, int64_t Hi, Function Holds) {
  while (Lo < Hi) {
    const int64_t Middle = Hi - (Hi - Lo) / 2;
    if (Holds(Middle))
      Lo = Middle;
    else
      Hi = Middle - 1;
  }
  return Lo;
}

StopGuard::StopGuard(const stencilc_skip &Offer, const stencilc_loop &Loop,
                     bool Strict, StopsCleared &Cleared)
    : Offer(Offer), Loop(Loop), Strict(Strict), Cleared(Cleared) {
  if (Loop.steps_left > 0)
    Horizon = static_cast<double>(Loop.steps_left - Loop.warm_up) * Loop.sweeps;
  // A float loop drifts from exact arithmetic by as much as a test may ask for.
  // Driven walls cannot be read for steps that may never run.
  if (Strict && Loop.host_may_stop &&
      (Loop.state->current.element_size == sizeof(float) ||
       Loop.problem->drive || (std::isinf(Horizon) && !Offer.stops)))
    throw StopNeedsRelaxed;
}

bool StopGuard::stops(int64_t Step, double Change) const {
  std::vector<stencilc_value> Reduced(Loop.reduction_count);
  Reduced[Loop.change].f = Change;
  return Offer.stops(Offer.block, Step, Reduced.data()) != 0;
}

// The compiler has shown that a step is the likelier to pause the later it is
// and the smaller its change. So the test is turned into a last step and a
// limit by bisection; doubles that are not negative order as their bits do.

/// The last of the region's steps before `End` that a large change lets pass.
int64_t StopGuard::lastUncapped(int64_t End) const {
  return lastWhere(Loop.warm_up - 1, End - 1,
                   [&](int64_t Step) { return !stops(Step, HugeChange); });
}

/// The largest change that pauses after one of the region's steps, if any does.
std::optional<double> StopGuard::limitAt(int64_t Step) const {
  if (!stops(Step, 0))
    return std::nullopt;
  return std::bit_cast<double>(
      lastWhere(0, std::bit_cast<int64_t>(HugeChange), [&](int64_t Bits) {
        return stops(Step, std::bit_cast<double>(Bits));
      }));
}

int64_t StopGuard::stepsWithoutPause(Solver &Call) {
  const auto StepsThrough = [&](int64_t Last) {
    return std::min(Last + 1 - Loop.warm_up, Forever / 2 / Loop.sweeps) *
           Loop.sweeps;
  };
  const int64_t Last = lastUncapped(Offer.steps);
  const int64_t Most = StepsThrough(Last);
  if (Most == 0)
    return 0;
  // Beyond the offer no guard keeps a counter from overflowing.
  constexpr int64_t SafeSteps = 1 << 30;
  const int64_t End = Loop.steps_left > 0 ? Loop.steps_left : Forever;
  const int64_t Known =
      std::max<int64_t>(Offer.steps, std::min(End, SafeSteps));
  const int64_t Cap = lastUncapped(Known);
  if (Cap + 1 < Known)
    Horizon = StepsThrough(Cap + 1);
  const std::optional<double> Limit = limitAt(Strict ? Cap : Last);
  if (!Limit)
    return Most;

  // Diffusion with weights of a thousandth has crossed the grid by then, so a
  // change that is still above the limit will stay there.
  const double Settled =
      1e3 * std::pow(std::ranges::max(Call.problem().Extent) + 4.0, 2);
  const bool LooksAhead = Strict && Cleared.Limit != Limit;
  Ahead = findCrossing(
      Call, *Limit,
      std::min(Horizon, Most + (LooksAhead ? Settled : SmoothingSteps)));
  if (Strict && Ahead->Found) {
    // A test that waits for a later step stops on a change that we do not know.
    if (!stops(Loop.warm_up + Ahead->Steps / Loop.sweeps, *Limit))
      throw StopNeedsRelaxed;
    Horizon = Ahead->Steps + Loop.sweeps;
  }
  Cleared.Limit = Limit;
  return std::min(Most, Ahead->Steps);
}

/// The largest change that could be due to rounding alone.
static double noiseAfter(Solver &Call, const Job &Work,
                         const Accepted &Result) {
  return 2 * Result.Error + changeNoise(Call, Result.largest(), Work.Steps);
}

// The user's test and its limit are unknown. If the changes stay this far above
// rounding for as long as the loop can run, then so does any limit that they
// meet, and the step could differ only by a coincidence of about the inverse.
void StopGuard::lookAheadForHost(Solver &Call, double Budget) {
  constexpr double Clearance = 1e6;
  if (!Strict || !Loop.host_may_stop || Cleared.Host)
    return;
  if (Horizon >= Forever)
    throw StopNeedsRelaxed;
  const Job Whole = Call.job(Horizon);
  try {
    const Accepted Result = Call.jump(Whole, Budget);
    const Grid Change = changeAfter(Call, Whole, Result);
    const double Largest = rangeOf(Call.problem().Crew, Change).largest();
    Cleared.Host = Largest > 2 * Result.Error +
                                 Clearance * changeNoise(Call, Result.largest(),
                                                         Whole.Steps);
  } catch (const Declined &Reason) {
    if (Reason.Status != STENCILC_STEPPING_WINS &&
        Reason.Status != STENCILC_INACCURATE)
      throw;
  }
  if (!Cleared.Host)
    throw StopNeedsRelaxed;
}

void StopGuard::check(Solver &Call, const Job &Work,
                      const Accepted &Result) const {
  if (Ahead && Ahead->Steps < Work.Steps + SmoothingSteps &&
      !keepsCrossing(Call, Result, Work.Steps, *Ahead))
    throw Declined{STENCILC_TOO_CLOSE};
  if (!Loop.host_may_stop)
    return;
  const Grid Change = changeAfter(Call, Work, Result);
  const double Noise = noiseAfter(Call, Work, Result);
  if (rangeOf(Call.problem().Crew, Change).largest() <= Noise)
    throw Declined{STENCILC_TOO_CLOSE};
  // The test may also watch one cell, for the first sign of a front.
  if (Strict && readsOnlyBelow(Call, Change, {}, Noise))
    throw StopNeedsRelaxed;
}

} // namespace stencilc::spectral
