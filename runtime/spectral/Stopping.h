// Keeps a jump from changing the step on which a loop stops.
//
// Two runs that differ by rounding never round alike again. So once a loop has
// jumped, it can stop on the same step as the plain loop only if rounding has
// no say in that step, however far ahead it lies. The first jump of a run must
// therefore look ahead to the end.
#ifndef STENCILC_SPECTRAL_STOPPING_H
#define STENCILC_SPECTRAL_STOPPING_H

#include "spectral/Convergence.h"

namespace stencilc::spectral {

/// Thrown to give up for a reason that the C interface cannot have.
struct Withheld {
  const char *Reason;
};

/// What looking ahead has shown, in one run of a loop.
struct StopsCleared {
  /// The region's test with this limit is decided above rounding.
  std::optional<double> Limit;
  /// The changes stay far above rounding, whatever the user's own code tests.
  bool Host = false;
};

/// Serves one offer. Steps are the problem's, and count from the end of the
/// warm-up.
class StopGuard {
public:
  /// Declines at once where no data would let the loop jump. `Strict` is false
  /// if the stop may differ by rounding.
  StopGuard(const stencilc_skip &Offer, const stencilc_loop &Loop, bool Strict,
            StopsCleared &Cleared);

  /// The steps on offer in which the region's own test does not pause.
  int64_t stepsWithoutPause(Solver &Call);
  /// The most steps that the loop can still take; may be infinite.
  double horizon() const { return Horizon; }
  /// Declines unless the steps up to the horizon are safe from any test in the
  /// user's own code. Looking may cost `Budget` seconds.
  void lookAheadForHost(Solver &Call, double Budget);
  /// Declines if the jump's error or its end could move the stop.
  void check(Solver &Call, const Job &Work, const Accepted &Result) const;

private:
  bool stops(int64_t Step, double Change) const;
  int64_t lastUncapped(int64_t End) const;
  std::optional<double> limitAt(int64_t Step) const;

  const stencilc_skip &Offer;
  const stencilc_loop &Loop;
  bool Strict;
  StopsCleared &Cleared;
  double Horizon = INFINITY;
  std::optional<Crossing> Ahead;
};

} // namespace stencilc::spectral

#endif
