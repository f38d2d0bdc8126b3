// Reads by the statements that run as written, between the sweeps. They run
// after the entry has taken many steps, so they must not see anything that
// those steps write. A pointer that they read through may alias a grid or a
// changing scalar, and only the addresses at run time can tell.
#ifndef STENCILC_FRONTEND_MODEL_HOSTREADS_H
#define STENCILC_FRONTEND_MODEL_HOSTREADS_H

#include "frontend/model/RegionContext.h"

namespace stencilc::frontend {

// In both, `IsReplaced` says for each statement whether the entry does its
// work.

/// Makes a buffer of each array that the other statements index by the step, so
/// that the runtime checks it for overlap with the grids. Call it before the
/// stages are built. The arrays that host code itself writes are left out.
void guardHostTables(const std::vector<bool> &IsReplaced, bool Reexecutes,
                     const ExprSet &HostArrays, RegionContext &Context);

/// Lists the scalars that they read and that nothing else guards. Each gets a
/// synchronisation point, which applies if the steps prove to write it. Call it
/// after the stages are built. If one of them proves to be an array's element,
/// returns that array's root; otherwise null.
Expr addHostReads(const std::vector<bool> &IsReplaced, bool CallsLate,
                  RegionContext &Context);

} // namespace stencilc::frontend

#endif
