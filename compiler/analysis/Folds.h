// What the runtime may do with a region's reductions.
#ifndef STENCILC_ANALYSIS_FOLDS_H
#define STENCILC_ANALYSIS_FOLDS_H

#include "ir/Region.h"

namespace stencilc::analysis {

/// Whether the order of the values can decide a maximum's or a minimum's
/// result, through a NaN or, if it `KeepsZeros`, through the sign of a zero.
bool orderDecides(const ir::Region &R, int Reduction, bool KeepsZeros);

/// The condition under which the loop pauses because of its reductions; null
/// if it never does.
ir::Expr stopCondition(const ir::Region &R);

/// The maximum or minimum that ends the loop, if more points can only make the
/// loop go on. Part of the grid can then show that a step is not the last.
std::optional<int> findWitness(const ir::Region &R);

} // namespace stencilc::analysis

#endif
