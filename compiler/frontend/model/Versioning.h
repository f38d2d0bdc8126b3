// Loop versioning. A test or a radius that only the running program knows, but
// that never changes, gives one version of the loop for each of its values
// (loop unswitching). A branch that is seldom taken becomes a side exit
// instead:
//
//   if (upwind) sweep1(); else sweep2();   =>   two versions
//   if (t % 100 == 0) smooth();            =>   a side exit in those steps
#ifndef STENCILC_FRONTEND_MODEL_VERSIONING_H
#define STENCILC_FRONTEND_MODEL_VERSIONING_H

#include "frontend/model/Recurrences.h"

namespace stencilc::frontend {

/// Whether a value never changes, and the call site can safely evaluate it.
bool isInvariantCondition(Expr Test, Recurrences &Evolution,
                          SymbolTable &Symbols);

/// Examines the tests round each sweep. It advises versions for an invariant
/// test, and a side exit for one that seldom holds. It also drops from the
/// effects any test that only says that no side exit was taken.
std::optional<Advice> settleBranches(Trace &Step, Recurrences &Evolution,
                                     const Assumptions &Assumed,
                                     bool MaySpecialise, SymbolTable &Symbols);

/// For a step that was refused. A store that seldom runs, such as a snapshot,
/// may be the cause. If there is one, returns assumptions that make it a side
/// exit.
std::optional<Assumptions> exitAtRareEffects(const Trace &Step,
                                             Recurrences &Evolution,
                                             const Assumptions &Assumed,
                                             SymbolTable &Symbols,
                                             const ir::RejectReason &Why);

/// An invariant condition that selects between reads or between addresses; or
/// null.
Expr invariantConditionIn(const Trace &Step, Recurrences &Evolution,
                          SymbolTable &Symbols);

/// For a step that was refused. If a few steps move a pointer or an index
/// otherwise than the rest, as when the last one leaves out a swap, makes a
/// side exit of that.
std::optional<Assumptions> exitAtRareRotations(const Trace &Step,
                                               Recurrences &Evolution,
                                               const Assumptions &Assumed,
                                               SymbolTable &Symbols,
                                               const ir::Location &Where);

/// For a step that was refused. An invariant condition that selects an array,
/// or how arrays trade places; or null.
Expr conditionOnArrays(const Trace &Step, Recurrences &Evolution,
                       SymbolTable &Symbols);

/// For a step that was refused. An inner loop whose length depends on one size,
/// and whose sum each point uses, may run over the taps of a stencil whose
/// radius is known only at run time. If so, advises a version for each small
/// radius.
std::optional<Specialisation> specialiseRadius(const Trace &Step,
                                               Recurrences &Evolution,
                                               SymbolTable &Symbols,
                                               const ir::RejectReason &Why);

} // namespace stencilc::frontend

#endif
