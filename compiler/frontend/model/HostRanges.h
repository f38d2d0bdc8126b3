// The memory and the files that replayed host code accesses (see Replay.h), as
// the runtime needs to know them before it runs a step.
#ifndef STENCILC_FRONTEND_MODEL_HOSTRANGES_H
#define STENCILC_FRONTEND_MODEL_HOSTRANGES_H

#include "frontend/model/RegionContext.h"

namespace stencilc::frontend {

/// Makes a carried scalar of each number that the step reads from a file. Call
/// it before anything is translated.
void addHostInputs(RegionContext &Context);

/// Adds the region's host ranges. `IsReplaced` says for each statement whether
/// the entry does its work. Returns for each statement the place in the step of
/// the next read of a grid by a later one, if there is such a read.
std::vector<std::optional<size_t>>
addHostRanges(const std::vector<bool> &IsReplaced, const Assumptions &Assumed,
              RegionContext &Context);

} // namespace stencilc::frontend

#endif
