// Loops that run until they converge.
#ifndef STENCILC_ANALYSIS_STOPPINGRULE_H
#define STENCILC_ANALYSIS_STOPPINGRULE_H

#include "analysis/LevelModel.h"

namespace stencilc::analysis {

/// The reduction that the pauses test, or none if they test none. It must be at
/// least the largest change of a sweep, and a pause must be the likelier the
/// smaller it is and the later the step. Then the steps that cannot pause are
/// the first ones, and the runtime can search for their end.
ir::Result<std::optional<int>> findTestedChange(const ModelGrid &Model,
                                                const History &Run);

} // namespace stencilc::analysis

#endif
