// The hyperplane solver: the cone of legal hyperplanes, and the flattest one in
// it for each normal.
#ifndef STENCILC_SCHEDULE_CONE_H
#define STENCILC_SCHEDULE_CONE_H

#include "schedule/Hyperplanes.h"

namespace stencilc::schedule {

/// The coordinates floor(x / Divisor) along some axes, which are in order.
struct Subspace {
  std::vector<int> Axes;
  Coefficients Divisor = {1, 1, 1};
};

/// Tries each of the subspace's `unitNormals`. For one that the cone admits it
/// gives the least slope and then the least shifts, and for another the reason.
Hyperplanes solveHyperplanes(const ir::Region &R,
                             const analysis::Dependences &Deps,
                             const Subspace &Within);

} // namespace stencilc::schedule

#endif
