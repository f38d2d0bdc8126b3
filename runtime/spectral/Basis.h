// The eigenvectors of a symmetric stencil along one axis.
//
// Mode k is a sine, a cosine or, on a periodic axis, their sum (the Hartley
// basis), with the angle theta_k (j + s) at point j. Each boundary is a centre
// of symmetry that lies s cells outside the first point: odd with s = 1 for
// Dirichlet, even with s = 1/2 for cell-centred Neumann, and even with s = 0
// for vertex-centred Neumann. If the two centres are l cells apart and f of the
// ends are Dirichlet, theta_k = pi (k + f / 2) / l. That one formula gives
// DST-I to III, DCT-I to III and the odd-length kinds.
#ifndef STENCILC_SPECTRAL_BASIS_H
#define STENCILC_SPECTRAL_BASIS_H

#include "spectral/TwiddleTable.h"

namespace stencilc::spectral {

/// The modes [0, Low) and [Count - High, Count).
struct ModeSet {
  int64_t Count = 1, Low = 1, High = 0;

  static ModeSet all(int64_t Count) { return {Count, Count, 0}; }
  int64_t size() const { return Low + High; }
  int64_t operator[](int64_t At) const {
    return At < Low ? At : At - size() + Count;
  }
  bool contains(int64_t K) const { return K < Low || K >= Count - High; }
  bool operator==(const ModeSet &) const = default;
};
using ModeBox = std::array<ModeSet, Rank>;

struct Basis {
  /// `Slope` is log r, for data that is divided by r^j before the transform.
  Basis(int64_t Count, std::array<stencilc_wall, 2> Boundaries, Extended Slope);

  int64_t Count;
  std::array<stencilc_wall, 2> Boundaries;
  /// The period of every mode with a whole frequency: 2 l, or Count.
  int64_t Period;
  /// Roots of unity of order 8 Period, which include every angle used here and
  /// in Bluestein's chirps.
  TwiddleTable Twiddles;
  /// The mode is Phase exp(i angle) plus its conjugate.
  Complex Phase;
  /// r^j, scaled to at most 1; empty if r = 1.
  std::vector<double> Envelope;

  bool periodic() const { return Boundaries[0] == STENCILC_WALL_PERIODIC; }
  /// theta_k = pi frequency(k) / Period. It is negative in a periodic axis's
  /// upper half.
  int64_t frequency(int64_t K) const {
    return periodic() && 2 * K > Count ? 2 * (K - Count)
                                       : 2 * K + DirichletEnds;
  }
  /// 2 (j + s).
  int64_t position(int64_t J) const { return 2 * J + Shift; }
  /// The factor that gives mode k unit length.
  double norm(int64_t K) const {
    const int64_t F = frequency(K);
    return F == 0 || F == Period ? EndNorm : InnerNorm;
  }
  /// The factors on point j in the forward and in the inverse transform.
  double weightIn(int64_t J) const {
    const bool Halved =
        (J == 0 && Boundaries[0] == STENCILC_WALL_MIRROR) ||
        (J == Count - 1 && Boundaries[1] == STENCILC_WALL_MIRROR);
    return (Halved ? 0.5 : 1) / weightOut(J);
  }
  double weightOut(int64_t J) const {
    return Envelope.empty() ? 1 : Envelope[J];
  }
  /// The unit mode k at point j.
  double value(int64_t K, int64_t J) const {
    return 2 * norm(K) *
           (Phase * Twiddles.at(2 * frequency(K) * position(J))).real();
  }
  /// The coefficient of mode k in data that is 1 next to the Dirichlet boundary
  /// on `Side` and 0 elsewhere. It keeps its relative accuracy where it is
  /// small.
  double boundaryFactor(int64_t K, int Side) const;

private:
  int DirichletEnds, Shift;
  double InnerNorm, EndNorm;
};

} // namespace stencilc::spectral

#endif
