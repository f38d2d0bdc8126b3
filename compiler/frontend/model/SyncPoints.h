// When the entry must return to the user's loop. A loop test that compares a
// counter with a bound gives the number of steps. Any other test, and each side
// exit, becomes a host synchronisation point:
//
//   t < steps                    =>   steps - t steps
//   if (t % 100 == 0) save(u);   =>   return after each step where that holds
#ifndef STENCILC_FRONTEND_MODEL_SYNCPOINTS_H
#define STENCILC_FRONTEND_MODEL_SYNCPOINTS_H

#include "frontend/model/RegionContext.h"

namespace stencilc::frontend {

/// Gives the region its count of steps and its synchronisation points. Returns
/// the side exits that come after all of a step's stages. `IsReplaced` says for
/// each statement whether the entry does its work.
std::vector<const SideExit *> addSyncPoints(const Node &Code,
                                            const std::vector<bool> &IsReplaced,
                                            RegionContext &Context);

} // namespace stencilc::frontend

#endif
