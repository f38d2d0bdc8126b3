// Steps that first store an increment and then apply it.
#ifndef STENCILC_PASSES_FOLDINCREMENTS_H
#define STENCILC_PASSES_FOLDINCREMENTS_H

#include "passes/CanonicalRegion.h"

namespace stencilc::passes {

/// Turns each such pair of stages into a sweep and a copy-back:
///
///   d[i] = laplacian(u, i);   =>   d[i] = u[i] + r * laplacian(u, i);
///   u[i] += r * d[i];              u[i] = d[i];
///
/// The result lacks any reduction update that would notice the change in d.
CanonicalRegion foldIncrements(CanonicalRegion Canonical);

} // namespace stencilc::passes

#endif
