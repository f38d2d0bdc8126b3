// Builds one version of a loop: its region, which of the loop's statements the
// entry runs, and what the call site does in their place.
#ifndef STENCILC_FRONTEND_MODEL_VARIANT_H
#define STENCILC_FRONTEND_MODEL_VARIANT_H

#include "frontend/model/Attempt.h"
#include "frontend/model/Translator.h"

namespace stencilc::frontend {

/// Returns the version, or advice. It may refuse, and sets `AdviceOnRefusal`
/// first if it knows what would help.
Outcome buildVariant(const Attempt &Current, const Trace &Step,
                     Recurrences &Time, Symbols &Table, Demands &Wanted,
                     std::optional<Advice> &AdviceOnRefusal);

} // namespace stencilc::frontend

#endif
