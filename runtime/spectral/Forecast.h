// Predicts from the initial data that a fast-forward would fail the
// cell-by-cell accuracy test, so that no time is spent on it.
#ifndef STENCILC_SPECTRAL_FORECAST_H
#define STENCILC_SPECTRAL_FORECAST_H

#include "spectral/Method.h"

namespace stencilc::spectral {

/// Whether some part of the grid will still be so small, compared with the
/// rest, that rounding noise swamps it. It reads the data once, and when in
/// doubt answers no. `DirichletCellsExist` is false if a mask may guard the
/// reads of the Dirichlet cells, which then cannot be read safely.
bool staysBelowNoise(const Problem &P, const Job &Work,
                     bool DirichletCellsExist);

/// The predicted cost of `staysBelowNoise`.
double forecastSeconds(const Problem &P);

} // namespace stencilc::spectral

#endif
