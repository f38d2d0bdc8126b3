// Smaller kernels for a step with many stages, whose build would otherwise be
// slow.
#ifndef STENCILC_PLAN_ECONOMY_H
#define STENCILC_PLAN_ECONOMY_H

#include "plan/KernelShape.h"

namespace stencilc::plan {

/// Gives up what multiplies a kernel's code for little gain. Edges are left to
/// the C compiler's vectoriser, and in a very long step no rows are jammed.
/// `Shapes` and `Freedoms` have an entry for each stage.
void economize(const ir::Region &R,
               const std::vector<analysis::Parallelism> &Freedoms,
               std::vector<KernelShape> &Shapes);

} // namespace stencilc::plan

#endif
