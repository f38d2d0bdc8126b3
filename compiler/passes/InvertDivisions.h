// Multiplicative inversion of invariant divisors.
#ifndef STENCILC_PASSES_INVERTDIVISIONS_H
#define STENCILC_PASSES_INVERTDIVISIONS_H

#include "ir/Region.h"

namespace stencilc::passes {

struct Inversion {
  ir::Region Inverted;
  int Count = 0;       ///< The divisions that became multiplications.
  bool Rounds = false; ///< Some of them may round otherwise than the source.
  std::optional<ir::NotApplicable> Excluded; ///< Why there are none.
};

/// Turns divisions by an invariant into multiplications:
///
///   v[i] = u[i] / d;   =>   v[i] = u[i] * (1 / d);
///
/// It inverts the powers of two, which changes no result. If `Relaxed`, it
/// inverts the other divisors too, except where the last bit of a quotient
/// could decide a comparison or an integer in its stage.
Inversion invertDivisions(const ir::Region &R, bool Relaxed);

} // namespace stencilc::passes

#endif
