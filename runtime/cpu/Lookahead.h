// Convergence look-ahead: shows that a loop goes on for some steps, so that
// they can be tiled without their reductions.
#ifndef STENCILC_RUNTIME_CPU_LOOKAHEAD_H
#define STENCILC_RUNTIME_CPU_LOOKAHEAD_H

#include "core/Instance.h"

namespace stencilc::runtime {

/// A loop that runs while its largest change is above a limit goes on if any
/// one point is above it. This computes, in a private copy, the domain of
/// dependence of `Around`, where the change was largest, and returns how many
/// steps from `First`, at most `Count`, that part alone shows not to be the
/// last.
Int stepsThatGoOn(const Instance &Inst, const Box &Around, Int First,
                  Int Count);

} // namespace stencilc::runtime

#endif
