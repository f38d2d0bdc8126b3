// Roots of unity, from two short tables.
#ifndef STENCILC_SPECTRAL_CIRCLE_H
#define STENCILC_SPECTRAL_CIRCLE_H

#include "spectral/Problem.h"

#include <complex>

namespace stencilc::spectral {

using Complex = std::complex<double>;
using WideComplex = std::complex<Wide>;

/// The points exp(2 pi i m / Order), for any integer m.
class Circle {
public:
  explicit Circle(int64_t Order);

  /// To about an ulp of 1.
  Complex at(int64_t M) const {
    M = reduce(M);
    const Complex Near = Roots[std::abs(M) >> Shift];
    const Complex Root = Near - Near * SmallGaps[std::abs(M) & Mask];
    return {Root.real(), std::copysign(1.0, M) * Root.imag()};
  }

  /// 1 - at(M). Both parts keep their relative accuracy at small angles, which
  /// is what lets an eigenvalue near 1 be raised to a high power.
  WideComplex gap(int64_t M) const {
    M = reduce(M);
    const WideComplex A = Coarse[std::abs(M) >> Shift];
    const WideComplex B = Fine[std::abs(M) & Mask];
    const WideComplex Gap = A + B - A * B;
    return M < 0 ? std::conj(Gap) : Gap;
  }

  /// The same to a few ulps of a double, and much faster.
  Complex roughGap(int64_t M) const {
    M = reduce(M);
    const Complex A = LargeGaps[std::abs(M) >> Shift];
    const Complex B = SmallGaps[std::abs(M) & Mask];
    const Complex Gap = A + B - A * B;
    return {Gap.real(), M < 0 ? -Gap.imag() : Gap.imag()};
  }

private:
  /// The same point within half a turn of 0.
  int64_t reduce(int64_t M) const {
    // The quotient may be off by one, but needs no division.
    M -= static_cast<int64_t>(M * Inverse + std::copysign(0.5, M)) * Order;
    return 2 * M > Order ? M - Order : 2 * M < -Order ? M + Order : M;
  }

  int64_t Order, Mask;
  double Inverse;
  int Shift;
  std::vector<WideComplex> Coarse, Fine;
  std::vector<Complex> Roots, LargeGaps, SmallGaps;
};

/// Entries that are computed once if there are few, and at each use otherwise:
/// on a long line a table would outweigh the grid.
template <typename Entry> class Memo {
public:
  template <typename Function> void fill(int64_t Count, Function Compute) {
    constexpr int64_t MostBytes = 1 << 19;
    if (Count * int64_t(sizeof(Entry)) > MostBytes)
      return;
    Table.resize(Count);
    for (int64_t At = 0; At < Count; ++At)
      Table[At] = Compute(At);
  }
  template <typename Function> Entry get(int64_t At, Function Compute) const {
    return Table.empty() ? Compute(At) : Table[At];
  }

private:
  std::vector<Entry> Table;
};

} // namespace stencilc::spectral

#endif
