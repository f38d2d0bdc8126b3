// Limits the time that is lost to fast-forwards which are tried and then
// rejected.
#ifndef STENCILC_SPECTRAL_BACKOFF_H
#define STENCILC_SPECTRAL_BACKOFF_H

#include <stencilc/spectral.h>

namespace stencilc::spectral {

/// The share of the stepping time that attempts may waste.
constexpr double WastedShare = 0.02;

inline bool forcesFastForward(const stencilc_fast_forward_request &Request) {
  return Request.forced == STENCILC_FFT || Request.forced == STENCILC_CHEBYSHEV;
}

/// Spaces out the attempts in one run of a loop. When a request is declined,
/// the runtime computes its steps, or `SliceSeconds` of them, and then asks
/// again. All times are predicted and not measured, so a program fast-forwards
/// over the same steps whenever it is run.
class BackOff {
public:
  /// If several attempts in a row have failed for `Region` on this thread, the
  /// new run inherits the wait that the last run left.
  BackOff(stencilc_describer *Region,
          const stencilc_fast_forward_request &First);

  bool allowsAttempt() const { return Stepped >= NextAttempt; }
  /// Why the latest attempt failed; null if it did not.
  const char *reason() const { return Reason; }
  /// The predicted time of the declined steps, which the runtime computed.
  double stepped() const { return Stepped; }

  /// Records a declined request. `Wasted` is the time of the attempt, or 0 if
  /// there was none.
  void declined(const stencilc_fast_forward_request &Request, const char *Why,
                double Wasted);
  void succeeded();

private:
  stencilc_describer *Region;
  double Stepped = 0, NextAttempt = 0;
  const char *Reason = nullptr;
};

} // namespace stencilc::spectral

#endif
