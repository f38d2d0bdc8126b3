// Whether a chain could repay its call site.
#ifndef STENCILC_FRONTEND_CHAINS_WORTH_H
#define STENCILC_FRONTEND_CHAINS_WORTH_H

#include "frontend/model/Model.h"

namespace stencilc::frontend {

/// What the code round a chain suggests about a loop with one axis.
enum class SingleAxis {
  IsGrid, ///< Nothing in the marked loop has more axes.
  MayBeEdge,
  MayBeRow, ///< It is reached from a counted loop, perhaps one over space.
};

/// False for a chain that seems to cover only a boundary or a row of the grid.
bool coversGrid(const CallSiteModel &Chain, SingleAxis Guess);

/// Whether some point combines several cells. Copies and fills alone do not
/// make a loop count as optimised.
bool combinesCells(const CallSiteModel &Chain);

/// Whether some array is overwritten from step to step. Without this test, a
/// loop over rows would pass for a time loop that keeps every time level.
bool overwritesAnArray(const CallSiteModel &Loop);

/// Whether, going by values known only at run time, a chain's statements may
/// run as written every time.
bool mayNeverRun(const CallSiteModel &Chain);

} // namespace stencilc::frontend

#endif
