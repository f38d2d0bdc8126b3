// A step written out for every point, as
//   new = u + sum(w * (neighbour - u)) - deficit * u + source.
// In this form the rounding of the weights cannot create or lose mass.
#ifndef STENCILC_SPECTRAL_OPERATOR_H
#define STENCILC_SPECTRAL_OPERATOR_H

#include "spectral/Method.h"

namespace stencilc::spectral {

/// A value for each point, stored only once if the weights are constant.
struct Coefficient {
  double Uniform = 0;
  Grid Map;
  double operator[](const Point &X) const { return Map ? Map[X] : Uniform; }
};

/// Extremes over the points, on which stability and rounding errors depend.
struct Extremes {
  bool Positive = true, Leaks = false;
  /// The largest sum of the magnitudes of a point's weights.
  double RowSum = 0;
  /// The largest sum of what a point's weights lose as doubles.
  double Rounded = 0;
  /// Gershgorin's bound on 1 + lambda.
  double Damping = INFINITY;
  /// The least weight, other than none, that a point puts along each axis.
  std::array<double, Rank> Spread = {1, 1, 1};

  void add(const Extremes &Other);
};

struct Operator : Extremes {
  /// The taps other than the centre.
  std::vector<Point> Offsets;
  std::vector<Coefficient> Weights;
  Coefficient Deficit;
  /// Points that only copy themselves from the previous level, as a cell that a
  /// mask leaves unwritten does when two arrays swap. In the order of storage.
  std::vector<Point> Held;

  /// Whether the point reads no neighbour. It then acts as a wall.
  bool isIsolated(const Point &X) const;
  /// Whether it also keeps its value, or takes that of its source.
  bool isConstant(const Point &X) const {
    return (Deficit[X] == 0 || Deficit[X] == 1) && isIsolated(X);
  }
};

/// Declines if the previous level is used other than by held points.
Operator buildOperator(const Problem &P, void *Context);

/// Whether no point's weights sum to more than 1 in magnitude, but for the few
/// ulps by which weights miss what was meant.
bool isContracting(const Operator &Step);

/// The number of points over which that many steps average a rounding error.
double pointsAveraged(const Problem &P, const Operator &Step, double Steps);

/// For how many of that many steps a pattern that flips its sign can last.
double flickerLifetime(const Operator &Step, double Steps);

/// Whether the step is known to have real eigenvalues in [-1, 1] and a
/// well-conditioned basis. Declines as unstable if it is known not to.
bool hasRealSpectrum(const Problem &P, const Operator &Step);

} // namespace stencilc::spectral

#endif
