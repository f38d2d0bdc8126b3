// A flat loop or a `memcpy` through all the components of a grid becomes a nest
// for each, wherever the components lie among the array's dimensions:
//
//   for k in [0, 2 n m)            for i in [0, n) for j in [0, m)
//     f[k] = g[k]           =>       f[2 m i + j] = g[2 m i + j]
//                                  for i in [0, n) for j in [0, m)
//                                    f[2 m i + m + j] = g[2 m i + m + j]
#ifndef STENCILC_FRONTEND_MODEL_FLATCOMPONENTS_H
#define STENCILC_FRONTEND_MODEL_FLATCOMPONENTS_H

#include "frontend/model/RegionContext.h"

namespace stencilc::frontend {

/// Splits the loop of `Nests[Number]`, if the buffers so far show it to be such
/// a loop. Returns whether it did.
bool splitIntoComponents(std::vector<Nest> &Nests, size_t Number,
                         RegionContext &Context);

} // namespace stencilc::frontend

#endif
