// A subscript that wraps round or is clamped shows where the grid ends. If its
// loop has other names for those ends, they are taken to be equal:
//
//   for i in [begin, end)                    begin == 0, end == n
//     ... u[i + 1 == n ? 0 : i + 1]
//   for i in [0, size)                       mask == size - 1
//     ... u[(i + 1) & mask]
#ifndef STENCILC_FRONTEND_MODEL_LOOPENDS_H
#define STENCILC_FRONTEND_MODEL_LOOPENDS_H

#include "frontend/model/Recurrences.h"

namespace stencilc::frontend {

/// Assumptions with those equalities, or none if there is nothing to add.
std::optional<Assumptions> relateLoopEnds(const Trace &Step,
                                          Recurrences &Evolution,
                                          const Assumptions &Assumed,
                                          SymbolTable &Symbols);

} // namespace stencilc::frontend

#endif
