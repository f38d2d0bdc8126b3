// Finds all that keeps a loop from being one region, once it has been refused.
//
//   1. One step is evaluated with every obstacle waived (eval/Waivers.h). That
//      finds the calls, types and jumps, the inner iterations, and the
//      reductions that later sweeps wait for.
//   2. What is left of the step is modelled. If that is refused, the access or
//      the loop to blame is waived too, and it is modelled again.
#ifndef STENCILC_FRONTEND_MODEL_DIAGNOSIS_H
#define STENCILC_FRONTEND_MODEL_DIAGNOSIS_H

#include "frontend/source/Tree.h"
#include "ir/PassDumps.h"

namespace stencilc::frontend {

/// The name under which the search dumps its traces.
constexpr const char *DiagnosePass = "diagnose";

/// The obstacles of a loop that was refused for the reason `First`: the main
/// one, and then the others in the order of the source. `First` is among them
/// unless it proves to be a consequence of another. `HasChains` says that the
/// loop's sweeps are optimised all the same.
std::vector<ir::RejectReason> findObstacles(const Node &Statement,
                                            const ir::RejectReason &First,
                                            bool HasChains,
                                            const ir::PassDumps &Dumps);

} // namespace stencilc::frontend

#endif
