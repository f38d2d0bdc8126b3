// Finds the sweeps whose scalars must be kept in work arrays: see
// eval/WorkArrays.cpp. That costs memory, so it is only done after a refusal.
#ifndef STENCILC_FRONTEND_MODEL_CARRIEDSCALARS_H
#define STENCILC_FRONTEND_MODEL_CARRIEDSCALARS_H

#include "frontend/eval/Trace.h"

namespace stencilc::frontend {

/// If the step uses a scalar that a sweep carries from point to point, or the
/// sum of a row or a column, returns assumptions under which it is an array.
std::optional<Assumptions> expandCarriedScalars(const Trace &Step,
                                                const Assumptions &Assumed,
                                                SymbolTable &Symbols);

/// Refuses a work array whose size would change from step to step.
void checkWorkArrays(const ir::Region &R);

} // namespace stencilc::frontend

#endif
