// Builds one version of a loop: its region, which of the loop's statements the
// entry runs, and what the call site does in their place.
#ifndef STENCILC_FRONTEND_MODEL_VERSION_H
#define STENCILC_FRONTEND_MODEL_VERSION_H

#include "frontend/model/Attempt.h"
#include "frontend/model/RegionBuilder.h"

namespace stencilc::frontend {

/// Returns the version, or advice. It may refuse, and sets `AdviceOnRefusal`
/// first if it knows what would help.
Outcome buildVersion(const Attempt &Current, const Trace &Step,
                     Recurrences &Evolution, SymbolTable &Symbols,
                     Worklist &Work, std::optional<Advice> &AdviceOnRefusal);

} // namespace stencilc::frontend

#endif
