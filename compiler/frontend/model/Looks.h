// When the user's own code may touch an array between two calls of the entry.
// Until it does, other ranks can keep the grid.
#ifndef STENCILC_FRONTEND_MODEL_LOOKS_H
#define STENCILC_FRONTEND_MODEL_LOOKS_H

#include "frontend/model/Recurrences.h"

namespace stencilc::frontend {

/// `Skipped` says, for each unit of the step, whether the entry does its work.
ir::HostAccess findLooks(const Node &Code, const Trace &Step,
                         const std::vector<bool> &Skipped, Recurrences &Time);

} // namespace stencilc::frontend

#endif
