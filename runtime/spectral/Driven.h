// Walls that change with time, for a simple symbol at first order.
#ifndef STENCILC_SPECTRAL_DRIVEN_H
#define STENCILC_SPECTRAL_DRIVEN_H

#include "spectral/Eigenbasis.h"

namespace stencilc::spectral {

/// Adds to `Modes`, which holds every mode, the effect of the driven faces.
/// Returns an estimate of its error.
double addDrivenWalls(const Problem &P, Eigenbasis &Basis, const Job &Work,
                      const Grid &Modes, Range &Seen, FftCache &Ffts);

double drivenSeconds(const Problem &P, Eigenbasis &Basis, const WallSet &Driven,
                     int64_t Steps);

} // namespace stencilc::spectral

#endif
