#include "spectral/Stopping.h"

#include "spectral/CellAccuracy.h"

#include <bit>

namespace stencilc::spectral {

constexpr DeclinedByPolicy StopNeedsRelaxed = {"stop-needs-relaxed"};
/// A change so large that no convergence test accepts it. If a loop stops
/// despite this change, it has reached its cap on the steps.
constexpr double HugeChange = std::numeric_limits<float>::max();
/// After this many steps, the error of a fast-forward has been smoothed so far
/// that it affects a change no more than the rounding of the skipped steps
/// would.
constexpr int64_t SmoothingSteps = 64;

/// The last number in [Lo, Hi] for which `Holds`, by bisection. It must hold
/// for all earlier numbers too.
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

StopGuard::StopGuard(const stencilc_fast_forward_request &Request,
                     const stencilc_loop &Loop, bool Strict,
                     StopsCleared &Cleared)
    : Request(Request), Loop(Loop), Strict(Strict), Cleared(Cleared) {
  if (Loop.steps_left > 0)
    Horizon = static_cast<double>(Loop.steps_left - Loop.warm_up) * Loop.sweeps;
  // A `float` loop drifts from exact arithmetic by as much as a typical
  // tolerance. Time-dependent Dirichlet values cannot be evaluated for steps
  // that may never run, and a loop without a cap has no last step to look ahead
  // to.
  if (Strict && Loop.host_may_stop &&
      (Loop.state->current.element_size == sizeof(float) ||
       Loop.problem->drive || (std::isinf(Horizon) && !Request.stops)))
    throw StopNeedsRelaxed;
}

bool StopGuard::stops(int64_t Step, double Change) const {
  std::vector<stencilc_value> Reduced(Loop.reduction_count);
  Reduced[Loop.change].f = Change;
  return Request.stops(Request.block, Step, Reduced.data()) != 0;
}

// The compiler has shown that the exit test is monotonic: if it holds, it also
// holds in a later step and for a smaller change. So bisection recovers a cap
// on the steps and a limit on the change. Non-negative doubles are ordered as
// their bit patterns are.

/// The last of the region's steps before `End` after which the cap does not
/// stop the loop.
int64_t StopGuard::lastUncapped(int64_t End) const {
  return lastWhere(Loop.warm_up - 1, End - 1,
                   [&](int64_t Step) { return !stops(Step, HugeChange); });
}

/// The largest change that stops the loop after the region's step `Step`, if
/// any does.
std::optional<double> StopGuard::limitAt(int64_t Step) const {
  if (!stops(Step, 0))
    return std::nullopt;
  return std::bit_cast<double>(
      lastWhere(0, std::bit_cast<int64_t>(HugeChange), [&](int64_t Bits) {
        return stops(Step, std::bit_cast<double>(Bits));
      }));
}

int64_t StopGuard::stepsBeforeExit(Solver &Call) {
  const auto StepsThrough = [&](int64_t Last) {
    return std::min(Last + 1 - Loop.warm_up, Forever / 2 / Loop.sweeps) *
           Loop.sweeps;
  };
  const int64_t Last = lastUncapped(Request.steps);
  const int64_t Most = StepsThrough(Last);
  if (Most == 0)
    return 0;
  // The runtime's checks against overflow of the loop counter cover only the
  // requested steps, so the test is not evaluated for far later ones.
  constexpr int64_t SafeSteps = 1 << 30;
  const int64_t End = Loop.steps_left > 0 ? Loop.steps_left : Forever;
  const int64_t Known =
      std::max<int64_t>(Request.steps, std::min(End, SafeSteps));
  const int64_t Cap = lastUncapped(Known);
  if (Cap + 1 < Known)
    Horizon = StepsThrough(Cap + 1);
  const std::optional<double> Limit = limitAt(Strict ? Cap : Last);
  if (!Limit)
    return Most;

  // Even diffusion with weights of a thousandth crosses the grid in this many
  // steps, so a change that is still above the limit will stay there.
  const double DiffusionSteps =
      1e3 * std::pow(std::ranges::max(Call.problem().Extent) + 4.0, 2);
  const bool LooksAhead = Strict && Cleared.Limit != Limit;
  Ahead = findCrossing(
      Call, *Limit,
      std::min(Horizon, Most + (LooksAhead ? DiffusionSteps : SmoothingSteps)));
  if (Strict && Ahead->Converges) {
    // If the test also demands a minimum number of steps, the loop stops later,
    // on a change that has not been predicted.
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

// The host code's test and its limit are unknown. But if the changes stay
// `Clearance` times above rounding for as long as the loop can run, so does any
// limit that they meet. The chance that rounding changes the last step is then
// about 1 / Clearance.
void StopGuard::lookAheadForHost(Solver &Call, double Budget) {
  constexpr double Clearance = 1e6;
  if (!Strict || !Loop.host_may_stop || Cleared.Host)
    return;
  if (Horizon >= Forever)
    throw StopNeedsRelaxed;
  const Job Whole = Call.job(Horizon);
  try {
    const Accepted Result = Call.advance(Whole, Budget);
    const Grid Change = changeAfter(Call, Whole, Result);
    const double Largest = rangeOf(Call.problem().Team, Change).largest();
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
  if (rangeOf(Call.problem().Team, Change).largest() <= Noise)
    throw Declined{STENCILC_TOO_CLOSE};
  // The test may also watch a single cell, for the arrival of a disturbance.
  if (Strict && readsOnlyBelow(Call, Change, {}, Noise))
    throw StopNeedsRelaxed;
}

} // namespace stencilc::spectral
