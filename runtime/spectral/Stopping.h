// Keeps a fast-forward from changing the step on which a loop stops.
//
// Once two runs differ by rounding, their later rounding errors differ too. So
// after a fast-forward, a loop is sure to stop on the same step as the plain
// loop only if that step does not depend on rounding, however far ahead it
// lies. The first fast-forward of a run must therefore look ahead to the end.
#ifndef STENCILC_SPECTRAL_STOPPING_H
#define STENCILC_SPECTRAL_STOPPING_H

#include "spectral/Convergence.h"

namespace stencilc::spectral {

/// Thrown to decline for a reason that concerns only compiled loops, and so has
/// no `stencilc_status`. `Reason` is the word for the log.
struct DeclinedByPolicy {
  const char *Reason;
};

/// What looking ahead has shown, in one run of a loop.
struct StopsCleared {
  /// A limit for which the region's convergence test does not depend on
  /// rounding.
  std::optional<double> Limit;
  /// Whether the changes stay so far above rounding that no test in the host
  /// code can depend on it.
  bool Host = false;
};

/// Serves one request. Steps are the problem's, and count from the end of the
/// warm-up.
class StopGuard {
public:
  /// Declines at once if the loop could not be fast-forwarded with any data.
  /// `Strict` is false if rounding may change the step on which the loop stops.
  StopGuard(const stencilc_fast_forward_request &Request,
            const stencilc_loop &Loop, bool Strict, StopsCleared &Cleared);

  /// How many of the requested steps pass before the region's convergence test
  /// holds.
  int64_t stepsBeforeExit(Solver &Call);
  /// The most steps that the loop can still take; may be infinite.
  double horizon() const { return Horizon; }
  /// Declines if rounding could decide a test in the host code in any step up
  /// to the horizon. Looking ahead may cost `Budget` seconds.
  void lookAheadForHost(Solver &Call, double Budget);
  /// Declines if the error in `Result` could change the step on which the loop
  /// stops.
  void check(Solver &Call, const Job &Work, const Accepted &Result) const;

private:
  bool stops(int64_t Step, double Change) const;
  int64_t lastUncapped(int64_t End) const;
  std::optional<double> limitAt(int64_t Step) const;

  const stencilc_fast_forward_request &Request;
  const stencilc_loop &Loop;
  bool Strict;
  StopsCleared &Cleared;
  double Horizon = INFINITY;
  std::optional<Crossing> Ahead;
};

} // namespace stencilc::spectral

#endif
