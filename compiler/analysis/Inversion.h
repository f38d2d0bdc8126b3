// Multiplicative inversion: x / d becomes x * (1 / d) for an invariant d.
#ifndef STENCILC_ANALYSIS_INVERSION_H
#define STENCILC_ANALYSIS_INVERSION_H

#include "ir/Region.h"

namespace stencilc::analysis {

struct Inversion {
  ir::Region Inverted;
  int Count = 0; ///< Divisions that a point no longer makes.
  std::optional<ir::Obstacle> Excluded;
};

/// Leaves alone the divisions whose last bit could decide a comparison, an
/// integer or the step on which the loop stops.
Inversion invertDivisions(const ir::Region &R, bool Exact);

} // namespace stencilc::analysis

#endif
