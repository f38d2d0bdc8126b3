// Time-dependent Dirichlet values, for a stencil that is of first order in time
// and whose symbol is simple (see `Symbol::simple`).
#ifndef STENCILC_SPECTRAL_TIMEDEPENDENTDIRICHLET_H
#define STENCILC_SPECTRAL_TIMEDEPENDENTDIRICHLET_H

#include "spectral/Eigenbasis.h"

namespace stencilc::spectral {

/// Adds the effect of the time-dependent boundary values to `Modes`, which
/// holds every mode. Returns an estimate of the error that this adds.
double addTimeDependentDirichlet(const Problem &P, Eigenbasis &Basis,
                                 const Job &Work, const Grid &Modes,
                                 Range &Seen, FftCache &Ffts);

/// The predicted cost of `addTimeDependentDirichlet`.
double timeDependentDirichletSeconds(const Problem &P, Eigenbasis &Basis,
                                     const SideSet &ChangingSides,
                                     int64_t Steps);

} // namespace stencilc::spectral

#endif
