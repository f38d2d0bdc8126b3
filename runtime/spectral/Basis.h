// The eigenvectors of a symmetric step along one axis.
//
// Mode k is a sine, a cosine or, on a periodic axis, their sum, at the angle
// theta_k (j + s) of point j. A wall is a centre of odd (fixed) or even (copy,
// mirror) symmetry that lies s = 1, 1/2 or 0 cells out. With the two centres l
// cells apart, theta_k = pi (k + f / 2) / l, where f counts the fixed ends.
// That one formula gives DST-I to III, DCT-I to III and the odd-length kinds.
#ifndef STENCILC_SPECTRAL_BASIS_H
#define STENCILC_SPECTRAL_BASIS_H

#include "spectral/Circle.h"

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
  Basis(int64_t Count, std::array<stencilc_wall, 2> Walls, Wide Slope);

  int64_t Count;
  std::array<stencilc_wall, 2> Walls;
  /// The period of every mode with a whole frequency: 2 l, or Count.
  int64_t Period;
  /// Of order 8 Period, so that it holds every angle below and their chirps.
  Circle Turn;
  /// The mode is Phase exp(i angle) plus its conjugate.
  Complex Phase;
  /// r^j, scaled to at most 1; empty if r = 1.
  std::vector<double> Envelope;

  bool periodic() const { return Walls[0] == STENCILC_WALL_PERIODIC; }
  /// theta_k = pi frequency(k) / Period. It is negative in a periodic axis's
  /// upper half.
  int64_t frequency(int64_t K) const {
    return periodic() && 2 * K > Count ? 2 * (K - Count) : 2 * K + FixedEnds;
  }
  /// 2 (j + s).
  int64_t position(int64_t J) const { return 2 * J + Shift; }
  /// The factor that gives mode k unit length.
  double norm(int64_t K) const {
    const int64_t F = frequency(K);
    return F == 0 || F == Period ? EndNorm : InnerNorm;
  }
  /// The factors on point j on the way into modes, and on the way out.
  double weightIn(int64_t J) const {
    const bool Halved = (J == 0 && Walls[0] == STENCILC_WALL_MIRROR) ||
                        (J == Count - 1 && Walls[1] == STENCILC_WALL_MIRROR);
    return (Halved ? 0.5 : 1) / weightOut(J);
  }
  double weightOut(int64_t J) const {
    return Envelope.empty() ? 1 : Envelope[J];
  }
  /// The unit mode k at point j.
  double value(int64_t K, int64_t J) const {
    return 2 * norm(K) *
           (Phase * Turn.at(2 * frequency(K) * position(J))).real();
  }
  /// Mode k of data that is 1 next to the fixed wall on a side and 0 elsewhere.
  /// It keeps its relative accuracy where it is small.
  double wallFactor(int64_t K, int Side) const;

private:
  int FixedEnds, Shift;
  double InnerNorm, EndNorm;
};

} // namespace stencilc::spectral

#endif
