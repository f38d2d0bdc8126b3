// The symbol of a stencil: the eigenvalue lambda of each mode. It is held as
// mu = 1 - lambda, because rounding lambda itself would lose the low bits on
// which a high power of it depends.
#ifndef STENCILC_SPECTRAL_SYMBOL_H
#define STENCILC_SPECTRAL_SYMBOL_H

#include "spectral/Response.h"
#include "spectral/Transform.h"

namespace stencilc::spectral {

/// At second order in time, lambda is the sum of both levels' weights on the
/// mode.
class Symbol {
public:
  /// The step must be mirror-symmetric in each axis that is not periodic.
  Symbol(const Problem &Step, const Transform &Modes);

  /// Whether the step is not mirror-symmetric in the axis.
  bool skew(int Axis) const { return Skew[Axis]; }
  /// Whether no axis is skew and the radius is 1, so that lambda is real, and
  /// linear in each cos(theta).
  bool simple() const { return Simple; }

  /// What the modes (I, J, any) share.
  struct Row {
    ExtendedComplex Base;
    std::vector<ExtendedComplex> PerOffset;
    /// `Base` and `PerOffset` rounded to `double`.
    Complex FastBase;
    std::vector<Complex> FastPerOffset;
    /// If simple: the eigenvalues at theta = 0 and pi, and d mu / d (-cos).
    std::array<RealEigenvalue, 2> Poles;
    double Slope;
  };
  void setRow(Row &Out, int64_t I, int64_t J) const;
  ExtendedComplex mu(const Row &In, int64_t K) const;
  /// `mu` in `double`: accurate enough to tell how fast a mode decays, but not
  /// to raise its eigenvalue to a high power.
  Complex fastMu(const Row &In, int64_t K) const {
    Complex Sum = In.FastBase;
    for (int64_t Offset = 1; Offset <= Radius[2]; ++Offset) {
      const Complex Gap =
          FastOneMinus.get((Offset - 1) * Step.Extent[2] + K,
                           [&](int64_t) { return fastOneMinus(K, Offset); });
      Sum += In.FastPerOffset[Radius[2] + Offset] * Gap +
             In.FastPerOffset[Radius[2] - Offset] * std::conj(Gap);
    }
    return Sum;
  }
  /// The eigenvalue of mode K of a row. The symbol must be simple.
  RealEigenvalue real(const Row &In, int64_t K) const {
    const double Versine =
        Versines.get(K, [&](int64_t At) { return versine(At); });
    const RealEigenvalue &Pole = In.Poles[std::signbit(Versine)];
    return {Pole.Mu + In.Slope * Versine, Pole.Nu - In.Slope * Versine};
  }

  /// The log of the most that a step can multiply a mode by.
  double rate();
  /// Drops modes whose rate is below `Rate`, but never the first of an axis.
  void prune(ModeBox &Live, double Rate);

private:
  /// 1 - cos(theta) up to pi / 2, and -(1 + cos(theta)) beyond.
  double versine(int64_t K) const;
  /// 1 minus the factor by which a shift multiplies mode K.
  ExtendedComplex oneMinus(int Axis, int64_t K, int64_t Offset) const;
  ExtendedComplex computeOneMinus(int Axis, int64_t Entry) const;
  /// `oneMinus` in `double`, along the last axis.
  Complex fastOneMinus(int64_t K, int64_t Offset) const;
  void computeExcess();

  const Problem &Step;
  const Transform &Modes;
  Point Radius{};
  std::array<bool, Rank> Skew{};
  bool Simple = true;
  std::array<Memo<ExtendedComplex>, Rank> OneMinusTable;
  Memo<Complex> FastOneMinus;
  Memo<double> Versines;
  /// For each index along each axis, the largest `excess` of the modes with
  /// that index.
  std::array<std::vector<float>, Rank> Excess;
  double MostExcess = -1;
};

} // namespace stencilc::spectral

#endif
