// Keeps the jumps that are tried and then declined from costing much.
#ifndef STENCILC_SPECTRAL_BACKOFF_H
#define STENCILC_SPECTRAL_BACKOFF_H

#include <stencilc/spectral.h>

namespace stencilc::spectral {

/// The share of the stepping time that attempts may waste.
constexpr double WastedShare = 0.02;

inline bool forcesJump(const stencilc_skip &Offer) {
  return Offer.forced == STENCILC_FFT || Offer.forced == STENCILC_CHEBYSHEV;
}

/// Paces the attempts in one run of a loop. The runtime computes the steps of a
/// declined offer, or a slice of them, and then offers more. The times are the
/// predicted ones, so that a loop with output every k steps jumps in the same
/// places whenever the program is run.
class BackOff {
public:
  /// After several runs of `Region` that failed in a row, on this thread, it
  /// starts with the wait that the last one left.
  BackOff(stencilc_describer *Region, const stencilc_skip &First);

  bool allowsAttempt() const { return Stepped >= NextAttempt; }
  /// Why the latest attempt failed; null if it did not.
  const char *reason() const { return Reason; }
  /// The time of the steps that were left to be computed.
  double stepped() const { return Stepped; }

  /// `Wasted` is the time of the attempt, or 0 if there was none.
  void declined(const stencilc_skip &Offer, const char *Why, double Wasted);
  void succeeded();

private:
  stencilc_describer *Region;
  double Stepped = 0, NextAttempt = 0;
  const char *Reason = nullptr;
};

} // namespace stencilc::spectral

#endif
