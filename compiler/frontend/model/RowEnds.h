// Peels the layers at the ends of a loop, where an access is not at its usual
// offset and no boundary rule of a load can say so. That is a read that runs on
// into the next row of a flat array, a store that only one layer makes, or one
// that wraps round, as in the streaming of a lattice Boltzmann code:
//
//   for j in [0, n)                    for j in [0, n - 1)
//     g[(j + 1) % n] = f[j]      =>      g[j + 1] = f[j]
//                                      g[0] = f[n - 1]
#ifndef STENCILC_FRONTEND_MODEL_ROWENDS_H
#define STENCILC_FRONTEND_MODEL_ROWENDS_H

#include "frontend/model/RegionContext.h"

namespace stencilc::frontend {

void cutAtRowEnds(std::vector<Nest> &Nests, RegionContext &Context);

} // namespace stencilc::frontend

#endif
