// The choice between a stage's usual kernel and its overrunning one: see
// `stencilc_variant::overrunning`.
#ifndef STENCILC_RUNTIME_CORE_UPDATE_H
#define STENCILC_RUNTIME_CORE_UPDATE_H

#include "core/Instance.h"

namespace stencilc::runtime {

/// Computes a stage's points in `Work.box`, without its reductions. The block's
/// arrays have the instance's strides, and all that the points of `Whole`
/// access. The thread's arithmetic must be counted as the program's.
void runUpdate(const Instance &Inst, const stencilc_block &Block, int Stage,
               const stencilc_work &Work, const Box &Whole);

} // namespace stencilc::runtime

#endif
