// Tells from the data before a jump that its audit would fail.
#ifndef STENCILC_SPECTRAL_FORECAST_H
#define STENCILC_SPECTRAL_FORECAST_H

#include "spectral/Method.h"

namespace stencilc::spectral {

/// Whether some part of the grid will still be far too small beside the rest
/// for every cell to be right. It reads the data once, and errs towards no.
/// `WallsExist` is false if a Dirichlet cell may only be read under a mask.
bool staysUnfilled(const Problem &P, const Job &Work, bool WallsExist);

/// The predicted cost of that.
double forecastSeconds(const Problem &P);

} // namespace stencilc::spectral

#endif
