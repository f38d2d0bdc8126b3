// What the runtime may do with a region's reductions.
#ifndef STENCILC_ANALYSIS_REDUCTIONS_H
#define STENCILC_ANALYSIS_REDUCTIONS_H

#include "ir/Region.h"

namespace stencilc::analysis {

/// Whether the result of a maximum or a minimum can depend on the order of its
/// values: through a NaN or, if `KeepsZeros`, through the sign of a zero.
bool orderDecides(const ir::Region &R, int Reduction, bool KeepsZeros);

/// The convergence exit: the condition on the reductions, of this step or of
/// earlier ones, under which control goes back to the user's loop after the
/// stages. Null if there is none.
ir::Expr stopCondition(const ir::Region &R);

/// The maximum or minimum that ends the loop, if taking in more points can only
/// keep the loop going. Part of the grid can then show that a step is not the
/// last, which allows a convergence look-ahead.
std::optional<int> findLookAheadReduction(const ir::Region &R);

} // namespace stencilc::analysis

#endif
