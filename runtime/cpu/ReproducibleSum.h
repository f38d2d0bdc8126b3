// A sum of doubles whose result does not depend on the order of its terms, so
// not on which thread took which tile.
//
// Each term is cut into digits at fixed binary places. The sum keeps the few
// highest places that any term reaches, as integers without carries (Demmel and
// Nguyen, "Parallel reproducible summation", IEEE TC 64, 2015). It thereby
// keeps at least 96 bits below the largest term.
#ifndef STENCILC_RUNTIME_CPU_REPRODUCIBLESUM_H
#define STENCILC_RUNTIME_CPU_REPRODUCIBLESUM_H

#include <array>
#include <cstdint>

namespace stencilc::runtime {

class ReproducibleSum {
public:
  /// There may be 2^31 terms in all.
  void add(double Term);
  void add(const ReproducibleSum &Other);
  /// A sum of one term is that term, and a sum of none is -0.
  double value() const;

private:
  static constexpr int Places = 4, PlaceBits = 32;
  void raiseTo(int Place);

  /// Digit d counts units of 2^(PlaceBits * (Top - d)) least subnormals.
  std::array<int64_t, Places> Digits{};
  int Top = 0;
  double Special = -0.0; ///< The sum of the zeros, infinities and NaNs.
};

} // namespace stencilc::runtime

#endif
