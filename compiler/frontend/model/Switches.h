// Options that switch whole sweeps on and off. A step may have dozens, so they
// cannot each double the number of versions. Their stages become optional, and
// are absent from a run in which the option is off or their range is empty:
//
//   if (absorbs)                       stage x0 in [0, width)
//     for (i = 0; i < width; i++)  =>      if absorbs && width > 0
//       psi[i] = ...                     psi[x0] = ...
#ifndef STENCILC_FRONTEND_MODEL_SWITCHES_H
#define STENCILC_FRONTEND_MODEL_SWITCHES_H

#include "frontend/model/Nests.h"

namespace stencilc::frontend {

/// Whether the step is so short, and has so few options, that each setting is
/// better given a version. Steps can be skipped only if no stage is absent.
bool hasFewOptions(const Trace &Step, Recurrences &Evolution,
                   const Assumptions &Assumed, SymbolTable &Symbols);

/// If the two arms of an option have been merged into one set of sweeps,
/// returns assumptions that keep them apart.
std::optional<Assumptions> separateOptions(const Trace &Step,
                                           Recurrences &Evolution,
                                           const Assumptions &Assumed,
                                           SymbolTable &Symbols);

/// Moves the invariant tests that all the effects of a loop share from their
/// `When` to their `Switches`.
void findSwitches(Trace &Step, Recurrences &Evolution, SymbolTable &Symbols);

/// The options that are on wherever the step reads this element of a grid
/// outside a sweep. `Read` is resolved.
PathCondition switchesOfRead(Expr Read, const Trace &Step,
                             Recurrences &Evolution, SymbolTable &Symbols);

/// For a step that was refused in a sweep with these switches. Returns
/// assumptions under which the innermost is off, unless that would leave little
/// of the step.
std::optional<Assumptions> assumeOff(const PathCondition &Switches,
                                     const Trace &Step,
                                     const Assumptions &Assumed,
                                     const ir::RejectReason &Why);

/// The extents, but for a constant, that all the sweeps over the whole grid
/// have. A run in which one of them is empty has nothing worth optimising.
std::vector<Polynomial> sharedExtents(const std::vector<Nest> &Nests);

/// If the nest has a switch, or an extent that is not among `Shared`, makes it
/// optional, and adds to `Enabled` that none of its loops is empty.
void allowEmpty(Nest &Changed, const std::vector<Polynomial> &Shared,
                SymbolTable &Symbols);

} // namespace stencilc::frontend

#endif
