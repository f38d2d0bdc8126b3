// A step that allocates cannot be finished by the user's loop with its sweeps
// left out: a constructor, say, is no statement that could be replaced. So the
// entry runs whole steps, and stops before any that has a synchronisation point
// and before the last. The user's loop then runs that step as written.
//
// A test of the grids' values is known only after its step. If it is the loop's
// own, the call site leaves the loop when it fails. For any other, the user's
// loop runs that step a second time.
#ifndef STENCILC_FRONTEND_MODEL_WHOLESTEPS_H
#define STENCILC_FRONTEND_MODEL_WHOLESTEPS_H

#include "frontend/model/RegionContext.h"

namespace stencilc::frontend {

/// The scalars that the call site must set after such steps, and their values
/// in the region. `IsLive` says whether a later statement may read a scalar.
std::vector<std::pair<Expr, Expr>>
valuesAfterStep(const std::function<bool(Expr)> &IsLive,
                RegionContext &Context);

/// Whether the step needs that, and may be run twice, since it stores only to
/// the blocks that it allocates.
bool repeatsLastStep(RegionContext &Context);

/// Refuses a spare from `malloc` whose size changes from step to step.
void checkSpareSizes(RegionContext &Context);

} // namespace stencilc::frontend

#endif
