// Host statements that use a value from every step.
//
// The entry runs many steps in tiles, and keeps each step's reductions and the
// few elements that host code reads. The user's loop then goes through those
// steps again without its sweeps, and its own statements have their effects:
//
//   printf("%g %g\n", sqrt(sum), u[probe]);     history[t] = sum / n;
//   fwrite(row, sizeof *row, n, file);          fread(&kick, 4, 1, file);
//
// This file decides whether to do that. HostRanges.h tells the runtime what
// such statements access.
#ifndef STENCILC_FRONTEND_MODEL_REPLAY_H
#define STENCILC_FRONTEND_MODEL_REPLAY_H

#include "frontend/model/Model.h"
#include "frontend/model/RegionContext.h"

namespace stencilc::frontend {

/// Whether a value comes from the grids, in this step or an earlier one.
bool isFromGrid(Expr E, RegionContext &Context);

/// Whether a resolved test picks every k-th step, for a constant k so small
/// that tiles should not end there.
bool hasShortPeriod(Expr Test, SymbolTable &Symbols);

/// Assumptions under which more of the step's stores and conditional calls are
/// left to host code that is replayed, if there are any.
std::optional<Assumptions> adviseReplay(const Assumptions &Assumed,
                                        RegionContext &Context);

/// Whether all the steps that meet the condition take a side exit, so that the
/// arrays are up to date at that place in them.
bool takesSideExit(const PathCondition &When, size_t EffectsBefore,
                   const Trace &Step);

/// Whether the call is made too often for a tile to end at each.
bool isWorthReplaying(const IoCall &Call, const Assumptions &Assumed,
                      RegionContext &Context);

/// Sets `ir::Region::HostUsesReductions`. `Live` are scalars whose values at
/// the top of a step matter, besides those that the calls use.
void findUsesOfReductions(const ExprSet &Live, RegionContext &Context);

/// What the call site does for a store or a call in a replaced statement. Its
/// values are still symbolic. Nothing if it cannot be spelled.
std::optional<HostAction> actionFor(const IoCall &Call, const Trace &Step);

} // namespace stencilc::frontend

#endif
