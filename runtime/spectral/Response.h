// What many steps do to one mode.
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
double excess(WideComplex Mu, Wide Older);

/// lambda^Steps.
double power(RealEigenvalue Value, int64_t Steps);

/// The coefficients of one level after the steps.
template <typename Number> struct Response {
  /// On the current level, and on its difference from the previous one.
  Number OfCurrent{}, OfChange{};
  /// On what is added in the steps t with t % period = r.
  std::array<Number, MostPhases> OfPhase{};
};

struct Span {
  int64_t Steps;
  /// Of the forcing; 0 if there is none.
  int Period;
};

// If `Alive` is false the mode is taken to have forgotten its start.

/// First order, and a period of at most 2.
Response<double> respond(RealEigenvalue Value, Span Run, bool Alive);

struct WideResponse {
  /// The last level and the one before it, which first order leaves zero.
  std::array<Response<Complex>, 2> Levels;
  /// The relative error from the rounding of the mode's phase.
  double Slip = 0;
};
WideResponse respondFirstOrder(WideComplex Mu, Span Run, bool Alive);
/// The same for a mode that is not alive, if a double holds enough of it.
bool respondDecayed(Complex Mu, Span Run, Response<Complex> &Out);
WideResponse respondSecondOrder(WideComplex Mu, Wide Older, Span Run,
                                bool Alive);

} // namespace stencilc::spectral

#endif
