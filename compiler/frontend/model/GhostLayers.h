// A copy into ghost layers reaches as far as the layers are deep, and tiles
// need a constant bound on that. So where the depth is known only at run time,
// the loop gets a version for each small depth, in which each layer is an edge:
//
//   for k in [1, depth + 1)      =>    u[0] = u[1]       for depth 2
//     u[1 - k] = u[k]                  u[-1] = u[2]
#ifndef STENCILC_FRONTEND_MODEL_GHOSTLAYERS_H
#define STENCILC_FRONTEND_MODEL_GHOSTLAYERS_H

#include "frontend/model/RegionContext.h"

namespace stencilc::frontend {

/// If there is such a copy, refuses with the advice to make those versions.
void specialiseGhostDepth(const std::vector<Nest> &Nests,
                          RegionContext &Context);

} // namespace stencilc::frontend

#endif
