// Multiplicative inversion: x / d becomes x * (1 / d) for an invariant d.
#ifndef STENCILC_ANALYSIS_INVERSION_H
#define STENCILC_ANALYSIS_INVERSION_H

#include "ir/Region.h"

namespace stencilc::analysis {

struct Inversion {
  ir::Region Inverted;
  int Count = 0;       ///< Divisions that a point no longer makes.
  bool Rounds = false; ///< Some of them may now round otherwise.
  std::optional<ir::NotApplicable> Excluded;
};

/// Inverts the powers of two, which changes no result. If `Relaxed`, it inverts
/// the other divisors too, except where the last bit of a quotient could decide
/// a comparison or an integer in its stage.
Inversion invertDivisions(const ir::Region &R, bool Relaxed);

} // namespace stencilc::analysis

#endif
