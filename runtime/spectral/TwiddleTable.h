// Twiddle factors: roots of unity, each computed as the product of an entry of
// a coarse table and one of a fine table, both of about sqrt(Order) entries.
#ifndef STENCILC_SPECTRAL_TWIDDLETABLE_H
#define STENCILC_SPECTRAL_TWIDDLETABLE_H

#include "spectral/Problem.h"

#include <complex>

namespace stencilc::spectral {

using Complex = std::complex<double>;
using ExtendedComplex = std::complex<Extended>;

/// The points exp(2 pi i m / Order), for any integer m.
class TwiddleTable {
public:
  explicit TwiddleTable(int64_t Order);

  /// The root number `M`, with an absolute error of about an ulp of 1.
  Complex at(int64_t M) const {
    M = reduce(M);
    const Complex Near = Roots[std::abs(M) >> Shift];
    const Complex Root = Near - Near * FastFine[std::abs(M) & Mask];
    return {Root.real(), std::copysign(1.0, M) * Root.imag()};
  }

  /// 1 - at(M). Both parts keep their relative accuracy at small angles, which
  /// is what lets an eigenvalue near 1 be raised to a high power.
  ExtendedComplex oneMinus(int64_t M) const {
    M = reduce(M);
    const ExtendedComplex A = Coarse[std::abs(M) >> Shift];
    const ExtendedComplex B = Fine[std::abs(M) & Mask];
    const ExtendedComplex Gap = A + B - A * B;
    return M < 0 ? std::conj(Gap) : Gap;
  }

  /// `oneMinus` to a few ulps of a double, and much faster.
  Complex fastOneMinus(int64_t M) const {
    M = reduce(M);
    const Complex A = FastCoarse[std::abs(M) >> Shift];
    const Complex B = FastFine[std::abs(M) & Mask];
    const Complex Gap = A + B - A * B;
    return {Gap.real(), M < 0 ? -Gap.imag() : Gap.imag()};
  }

private:
  /// The number of the same root that lies in [-Order / 2, Order / 2].
  int64_t reduce(int64_t M) const {
    // The quotient may be off by one, but needs no division.
    M -= static_cast<int64_t>(M * Inverse + std::copysign(0.5, M)) * Order;
    return 2 * M > Order ? M - Order : 2 * M < -Order ? M + Order : M;
  }

  int64_t Order, Mask;
  double Inverse;
  int Shift;
  /// `Roots` holds the coarse roots. The other tables hold 1 minus each root.
  std::vector<ExtendedComplex> Coarse, Fine;
  std::vector<Complex> Roots, FastCoarse, FastFine;
};

/// A table that is stored if it is small, and otherwise recomputed at each use.
/// On a long 1-D grid a stored table would be larger than the grid itself.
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
