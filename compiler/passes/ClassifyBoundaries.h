// Boundary conditions that are written as special updates of the edges.
#ifndef STENCILC_PASSES_CLASSIFYBOUNDARIES_H
#define STENCILC_PASSES_CLASSIFYBOUNDARIES_H

#include "passes/CanonicalRegion.h"

namespace stencilc::passes {

/// Finds the condition behind edges that have updates of their own, in other
/// stages or under tests of the counters, and states it in the sweep's indices:
///
///   v[0] = 2 * u[1];              =>   v[i] = u[mirror(i - 1)] + u[i + 1];
///   v[i] = u[i - 1] + u[i + 1];        for i from 0
CanonicalRegion classifyBoundaries(CanonicalRegion Canonical);

} // namespace stencilc::passes

#endif
