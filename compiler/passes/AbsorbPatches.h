// Later updates of part of a sweep's result: point sources and pinned cells.
#ifndef STENCILC_PASSES_ABSORBPATCHES_H
#define STENCILC_PASSES_ABSORBPATCHES_H

#include "passes/CanonicalRegion.h"

namespace stencilc::passes {

/// Makes such an update a choice within the sweep:
///
///   v[i] = mean(u, i);   =>   v[i] = i == k ? mean(u, i) + q : mean(u, i);
///   v[k] += q;
CanonicalRegion absorbPatches(CanonicalRegion Canonical);

} // namespace stencilc::passes

#endif
