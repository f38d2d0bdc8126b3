// Fields at constant subscripts are often followed by a loop over any further
// ones, of which most runs have none. That loop would add an axis to the grid,
// so a version without it is made too:
//
//   for i: q[0][i] = ..., q[1][i] = ...
//   for v in [2, count) for i: q[v][i] = ...   =>   nothing, unless count > 2
#ifndef STENCILC_FRONTEND_MODEL_EXTRACOMPONENTS_H
#define STENCILC_FRONTEND_MODEL_EXTRACOMPONENTS_H

#include "frontend/model/RegionContext.h"

namespace stencilc::frontend {

/// If there is such a loop, refuses with the advice to make those versions. In
/// the one where the loop is empty, drops its nests.
void separateExtraComponents(std::vector<Nest> &Nests, RegionContext &Context);

} // namespace stencilc::frontend

#endif
