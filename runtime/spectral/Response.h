// The response of a single mode to many steps: the factors on its initial value
// and on its forcing.
#ifndef STENCILC_SPECTRAL_RESPONSE_H
#define STENCILC_SPECTRAL_RESPONSE_H

#include "spectral/Method.h"

namespace stencilc::spectral {

/// 1 - lambda and 1 + lambda, each accurate where it is small.
struct RealEigenvalue {
  double Mu, Nu;
};

/// |z|^2 - 1 for the largest factor z by which a step can multiply the mode.
inline double excess(RealEigenvalue Value) { return -Value.Mu * Value.Nu; }
inline double excess(Complex Mu) {
  return Mu.real() * (Mu.real() - 2) + Mu.imag() * Mu.imag();
}
double excess(ExtendedComplex Mu, Extended PreviousWeight);

/// lambda^Steps.
double power(RealEigenvalue Value, int64_t Steps);

/// The coefficients of one level after the steps.
template <typename Number> struct Response {
  /// The factors on the initial level, and on its difference from the previous
  /// one.
  Number OfCurrent{}, OfChange{};
  /// Entry r is the factor on the forcing of the steps t with t % period = r.
  std::array<Number, MostPhases> OfPhase{};
};

struct RunLength {
  int64_t Steps;
  /// The period of the forcing; 0 if there is none.
  int Period;
};

// If `Alive` is false, these functions take the mode's initial value to have
// decayed to nothing.

/// For a real eigenvalue, first order in time, and a period of at most 2.
Response<double> respond(RealEigenvalue Value, RunLength Run, bool Alive);

struct ComplexResponse {
  /// The last level and the one before it, which first order leaves zero.
  std::array<Response<Complex>, 2> Levels;
  /// The relative error from the rounding of the mode's phase.
  double PhaseError = 0;
};
ComplexResponse respondFirstOrder(ExtendedComplex Mu, RunLength Run,
                                  bool Alive);
/// A faster `respondFirstOrder` for a decayed mode. Returns false if `double`
/// is not accurate enough for it.
bool respondDecayed(Complex Mu, RunLength Run, Response<Complex> &Out);
ComplexResponse respondSecondOrder(ExtendedComplex Mu, Extended PreviousWeight,
                                   RunLength Run, bool Alive);

} // namespace stencilc::spectral

#endif
