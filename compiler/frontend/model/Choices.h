// Tests and sizes that only the running program knows, and that call for
// several variants of a loop.
#ifndef STENCILC_FRONTEND_MODEL_CHOICES_H
#define STENCILC_FRONTEND_MODEL_CHOICES_H

#include "frontend/model/Recurrences.h"

namespace stencilc::frontend {

/// Whether the call site can evaluate a test, and it never changes.
bool isMode(Expr Test, Recurrences &Time, Symbols &Table);

/// Sweeps under a test. One that never changes gives a variant for each way,
/// and one that seldom holds is left to the user's loop.
std::optional<Advice> settleBranches(Trace &Step, Recurrences &Time,
                                     const Assumptions &Given,
                                     bool MaySpecialise, Symbols &Table);

/// For a step that was refused. A store that seldom runs, such as a snapshot,
/// may be the cause, so it is left to the user's loop. Throws `Retry` if so.
std::optional<Assumptions> haltRareEffects(const Trace &Step, Recurrences &Time,
                                           const Assumptions &Given,
                                           Symbols &Table,
                                           const ir::RejectReason &Why);

/// A test that chooses between reads or addresses, and never changes.
Expr modeIn(const Trace &Step, Recurrences &Time, Symbols &Table);

/// An inner loop whose length is one size, and whose sum each point uses, may
/// be the taps of a radius that is known only at run time.
std::optional<Specialisation> specialiseRadius(const Trace &Step,
                                               Recurrences &Time,
                                               Symbols &Table,
                                               const ir::RejectReason &Why);

} // namespace stencilc::frontend

#endif
