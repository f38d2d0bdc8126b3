// Proves that a convergence loop goes on, so that its steps can be tiled.
#ifndef STENCILC_RUNTIME_CPU_LOOKAHEAD_H
#define STENCILC_RUNTIME_CPU_LOOKAHEAD_H

#include "core/Instance.h"

namespace stencilc::runtime {

/// A loop that runs while its largest change is above a limit goes on if any
/// one point is above it. This computes a private copy of the cone of steps
/// under `Around`, where the change was largest, and returns how many steps
/// from `First`, at most `Count`, that cone alone shows not to be the last.
Int stepsThatGoOn(const Instance &Inst, const Box &Around, Int First,
                  Int Count);

} // namespace stencilc::runtime

#endif
