// Stores to one element under conditions that exclude each other become one.
// If one of them always happens, a kernel then needs no mask to store:
//
//   v[x0] = a if solid[x0]        =>   v[x0] = solid[x0] ? a : b
//   v[x0] = b if !solid[x0]
#ifndef STENCILC_FRONTEND_MODEL_EXCLUSIVESTORES_H
#define STENCILC_FRONTEND_MODEL_EXCLUSIVESTORES_H

#include "ir/Region.h"

namespace stencilc::frontend {

void mergeExclusiveStores(ir::Stage &S);

} // namespace stencilc::frontend

#endif
