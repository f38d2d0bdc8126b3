// Copies whose size is unrelated to the sweep's, as a std::vector's is.
#ifndef STENCILC_PASSES_ASSUMEWHOLECOPIES_H
#define STENCILC_PASSES_ASSUMEWHOLECOPIES_H

#include "passes/CanonicalRegion.h"

namespace stencilc::passes {

/// Assumes that a copy ends as far beyond the sweep as it starts before it:
///
///   for (i = 1; i < n - 1; i++) v[i] = ...;
///   for (i = 0; i < size; i++) u[i] = v[i];   =>   i < n, assuming size == n
CanonicalRegion assumeWholeCopies(CanonicalRegion Canonical);

} // namespace stencilc::passes

#endif
