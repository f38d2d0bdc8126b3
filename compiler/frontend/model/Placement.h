// Finds each nest's iteration map. The sweeps with the most loops and reads
// come first, and fix the buffers' origins. Smaller nests are then positioned
// relative to them, and last those that touch no grid:
//
//   for (i) for (j) h[i][j] += ...    at (i, j)
//   for (i) h[i][first] += wave[i]    at (i, first), so `wave` lies along i
//   for (k) wave[k] += ...            at (k, 0)
#ifndef STENCILC_FRONTEND_MODEL_PLACEMENT_H
#define STENCILC_FRONTEND_MODEL_PLACEMENT_H

#include "frontend/model/IterationMap.h"

namespace stencilc::frontend {

/// `SharedExtents` is as `sharedExtents` gives it. A nest may be split.
std::vector<IterationMap>
placeNests(std::vector<Nest> &Nests,
           const std::vector<Polynomial> &SharedExtents,
           RegionContext &Context);

/// Fills `RegionContext::Hull`.
void findHull(const std::vector<Nest> &Nests,
              const std::vector<IterationMap> &Maps, RegionContext &Context);

} // namespace stencilc::frontend

#endif
