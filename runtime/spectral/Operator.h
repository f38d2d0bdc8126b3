// A step in difference form, with weights that may vary from point to point:
//   new = u + sum(w * (neighbour - u)) - (1 - sum of all weights) * u + source.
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
  /// Whether no weight is negative, and whether the weights of some point do
  /// not sum to 1.
  bool Positive = true, HasReaction = false;
  /// The largest sum of the magnitudes of a point's weights.
  double RowSum = 0;
  /// The largest total error from rounding a point's weights to `double`.
  double WeightError = 0;
  /// Gershgorin's bound on 1 + lambda.
  double Damping = INFINITY;
  /// For each axis, the smallest nonzero total weight that a point gives to its
  /// neighbours along it.
  std::array<double, Rank> Diffusivity = {1, 1, 1};

  void add(const Extremes &Other);
};

struct Operator : Extremes {
  /// The taps other than the centre.
  std::vector<Point> Offsets;
  std::vector<Coefficient> Weights;
  Coefficient OneMinusSum;
  /// Points that only copy themselves from the previous level, as a cell that a
  /// mask leaves unwritten does when two arrays swap. In the order of storage.
  std::vector<Point> Masked;

  /// Whether the point reads no neighbour. It then acts as a Dirichlet cell.
  bool isIsolated(const Point &X) const;
  /// Whether it also keeps its value, or takes that of its source.
  bool isConstant(const Point &X) const {
    return (OneMinusSum[X] == 0 || OneMinusSum[X] == 1) && isIsolated(X);
  }
};

/// Evaluates the weights at every point. Declines if the previous level is read
/// by any but the points in `Operator::Masked`.
Operator buildOperator(const Problem &P, void *Context);

/// Whether no point's weights sum to more than 1 in magnitude, but for the few
/// ulps by which weights miss what was meant.
bool isContracting(const Operator &Step);

/// The number of points over which that many steps average a rounding error.
double pointsAveraged(const Problem &P, const Operator &Step, double Steps);

/// The number of steps, at most `Steps`, that a mode with an eigenvalue near -1
/// can take to decay.
double oscillationLifetime(const Operator &Step, double Steps);

/// Whether the step is known to have real eigenvalues in [-1, 1] and a
/// well-conditioned basis. Declines as unstable if it is known not to.
bool hasRealSpectrum(const Problem &P, const Operator &Step);

} // namespace stencilc::spectral

#endif
