// Linear loops that run until they converge.
#ifndef STENCILC_ANALYSIS_STOPPINGRULE_H
#define STENCILC_ANALYSIS_STOPPINGRULE_H

#include "analysis/TimeLevels.h"

namespace stencilc::analysis {

/// The reduction that the convergence exits test, or none if there are none. It
/// must be at least the largest change that a sweep makes to a cell, and an
/// exit that is taken must also be taken for a smaller change or a later step.
/// The steps that cannot exit are then the first ones, and the runtime can
/// search for the last of them.
ir::Result<std::optional<int>> findTestedChange(const SymbolicGrid &Grid,
                                                const ExecutionTrace &Trace);

} // namespace stencilc::analysis

#endif
