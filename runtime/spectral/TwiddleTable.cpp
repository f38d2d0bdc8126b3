#include "spectral/TwiddleTable.h"

#include <bit>
#include <numbers>

namespace stencilc::spectral {

static ExtendedComplex oneMinusRoot(int64_t M, int64_t Order) {
  const Extended Half = std::numbers::pi_v<Extended> * M / Order;
  const Extended Sine = std::sin(Half), Cosine = std::cos(Half);
  return {2 * Sine * Sine, -2 * Sine * Cosine};
}

TwiddleTable::TwiddleTable(int64_t Order)
    : Order(Order), Inverse(1.0 / Order),
      Shift(std::bit_width(uint64_t(Order)) / 2) {
  Mask = (int64_t(1) << Shift) - 1;
  for (int64_t M = 0; M <= Mask; ++M) {
    Fine.push_back(oneMinusRoot(M, Order));
    FastFine.emplace_back(Fine.back());
  }
  for (int64_t M = 0; 2 * M <= Order; M += Mask + 1) {
    Coarse.push_back(oneMinusRoot(M, Order));
    FastCoarse.emplace_back(Coarse.back());
    Roots.emplace_back(Extended(1) - Coarse.back());
  }
}

} // namespace stencilc::spectral
