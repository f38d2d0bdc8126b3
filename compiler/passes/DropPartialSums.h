// Sums that are accumulated in the array.
#ifndef STENCILC_PASSES_DROPPARTIALSUMS_H
#define STENCILC_PASSES_DROPPARTIALSUMS_H

#include "passes/CanonicalRegion.h"

namespace stencilc::passes {

/// Keeps the last of a stage's stores, if all go to one element:
///
///   v[i] = u[i-1];            =>   v[i] = u[i-1] + u[i+1];
///   v[i] = u[i-1] + u[i+1];
CanonicalRegion dropPartialSums(CanonicalRegion Canonical);

} // namespace stencilc::passes

#endif
