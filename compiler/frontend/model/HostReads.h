// Statements between the sweeps run after the entry has taken many steps. What
// they read by another name may be a grid, or a scalar that the steps change,
// and only the addresses can tell.
#ifndef STENCILC_FRONTEND_MODEL_HOSTREADS_H
#define STENCILC_FRONTEND_MODEL_HOSTREADS_H

#include "frontend/model/Frames.h"

namespace stencilc::frontend {

// In both, `Skipped` says which units the entry does the work of.

/// Makes a buffer of each array that the other units index with time, so that
/// it is checked against the grids. Call it before the stages are built.
void guardHostTables(const std::vector<bool> &Skipped, bool Replays,
                     Modelling &With);

/// Lists the scalars that they read and that nothing else guards, each with the
/// pause that shows it the right value. Call it after the stages are built.
/// Returns the root of one that proves to be an array's element, or else null.
Expr addHostReads(const std::vector<bool> &Skipped, bool CallsLate,
                  Modelling &With);

} // namespace stencilc::frontend

#endif
