// The middle of a jump: every mode advanced by itself.
#ifndef STENCILC_SPECTRAL_MIXER_H
#define STENCILC_SPECTRAL_MIXER_H

#include "spectral/Eigenbasis.h"

namespace stencilc::spectral {

/// In a steady state, a mode whose rate is within this of 0 neither grows nor
/// decays: weights that are meant to sum to 1 miss it by that much.
constexpr double Neutral = 8 * Rounding;
/// The largest error of a transform, relative to the typical size of its data.
constexpr double TransformNoise = 24 * Rounding;

/// A jump whose inputs are all in modes.
struct Mixture {
  const Levels &State;
  const Forcing &Added;
  int64_t Steps;
  /// The modes of the state that are read, and those that are written.
  ModeBox Live, Set{};
  double Spread;
  /// The typical size of the map, divisors included.
  double MapSize = 0;
  /// The factors of a uniform source.
  std::array<Grid, Rank> Ones{};
};

/// Advances the state's modes in place. Returns an estimate of the largest
/// error that the points will have.
double mix(Eigenbasis &Basis, const Mixture &Mix);

} // namespace stencilc::spectral

#endif
