// A short axis of fields, colours or lattice speeds is no axis of the grid. Its
// loops are unrolled, so that each component is a buffer of its own, and the
// copies of a sweep that this leaves are fused again:
//
//   for (q = 0; q < 9; q++)          stage x0
//     for (x ...)              =>      g[x0] = f[x0]
//       g[q][x] = f[q][x - e[q]];      g#2[x0] = f#3[x0-1]
//                                      ...
#ifndef STENCILC_FRONTEND_MODEL_COMPONENTS_H
#define STENCILC_FRONTEND_MODEL_COMPONENTS_H

#include "frontend/eval/Trace.h"

namespace stencilc::frontend {

/// If some sweeps of the trace run over components, returns assumptions under
/// which they are unrolled.
std::optional<Assumptions> unrollComponents(const Trace &Step,
                                            const Assumptions &Assumed,
                                            SymbolTable &Symbols);

/// Fuses the stages that come from one loop of the source, cover the same
/// points, and are independent of each other and of the stages in between.
/// No stage moves across a place at which the user's code looks at a grid.
void fuseComponents(ir::Region &R, const std::set<int> &WatchedPlaces);

} // namespace stencilc::frontend

#endif
