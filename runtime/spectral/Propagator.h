// The per-mode propagator, which advances each mode independently between the
// forward and the inverse transform.
#ifndef STENCILC_SPECTRAL_PROPAGATOR_H
#define STENCILC_SPECTRAL_PROPAGATOR_H

#include "spectral/Eigenbasis.h"

namespace stencilc::spectral {

/// In a steady state, a mode whose rate is within this of 0 neither grows nor
/// decays: weights that are meant to sum to 1 miss it by that much.
constexpr double Neutral = 8 * UnitRoundoff;
/// The largest error of a transform, relative to the typical size of its data.
constexpr double TransformNoise = 24 * UnitRoundoff;

/// The state and the forcing, both already transformed into modes.
struct PropagatorInput {
  const Levels &State;
  const Forcing &Added;
  int64_t Steps;
  /// The modes of the state that are read, and those that are written.
  ModeBox Live, Set{};
  /// See `Eigenbasis::spread`.
  double Spread;
  /// The typical magnitude of the source map, after the symmetrising scaling.
  double MapSize = 0;
  /// For each axis, the modes of a line of ones. A uniform source is a multiple
  /// of their tensor product.
  std::array<Grid, Rank> Ones{};
};

/// Advances the state's modes in place. Returns an estimate of the largest
/// error that the points will have.
double propagate(Eigenbasis &Basis, const PropagatorInput &Input);

} // namespace stencilc::spectral

#endif
