// A source between grid points is spread over its neighbours by several stores
// in one loop over the sources. As separate stages they could meet in another
// order than the source's, so they become one store in a longer list:
//
//   for s in [0, n)                   for k in [0, 2 n)
//     u[at[s]] += a[s];         =>      u[at[k / 2] + (k % 2 == 0 ? 0 : 1)] +=
//     u[at[s] + 1] += b[s];                 k % 2 == 0 ? a[k / 2] : b[k / 2];
#ifndef STENCILC_FRONTEND_MODEL_SCATTER_H
#define STENCILC_FRONTEND_MODEL_SCATTER_H

#include "frontend/model/Nests.h"

namespace stencilc::frontend {

void mergeScatters(std::vector<Nest> &Nests, Recurrences &Evolution,
                   SymbolTable &Symbols);

} // namespace stencilc::frontend

#endif
