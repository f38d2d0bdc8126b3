// Runs whose length depends on the data.
#ifndef STENCILC_SPECTRAL_CONVERGENCE_H
#define STENCILC_SPECTRAL_CONVERGENCE_H

#include "spectral/Solver.h"

namespace stencilc::spectral {

/// How many of the next `Most` steps change some cell by more than `Limit`.
int64_t countSteps(Solver &Call, double Limit, int64_t Most);

Accepted steadyState(Solver &Call);

} // namespace stencilc::spectral

#endif
