// The one legality check of every tiling.
#ifndef STENCILC_SCHEDULE_LEGALITY_H
#define STENCILC_SCHEDULE_LEGALITY_H

#include "schedule/Face.h"

namespace stencilc::schedule {

/// Has isl prove that h falls along no dependence. Cuts along such faces, at
/// any sizes, leave no cycle between tiles.
std::optional<ir::NotApplicable>
checkLegality(const ir::Region &R, const analysis::Dependences &Found,
              const Face &F);

} // namespace stencilc::schedule

#endif
