// Tiling hyperplanes: functions of a point and its step that no dependence runs
// against, so that cuts at any of their values leave no cycle between tiles.
#ifndef STENCILC_SCHEDULE_HYPERPLANES_H
#define STENCILC_SCHEDULE_HYPERPLANES_H

#include "analysis/Dependences.h"

namespace stencilc::schedule {

/// One integer for each axis.
using Coefficients = std::array<int, ir::MaxAxes>;

/// h = Slope * t + sum(Normal * floor(x / Divisor)) + Shift[stage].
struct Hyperplane {
  int Slope = 1;
  Coefficients Normal{};
  Coefficients Divisor = {1, 1, 1};
  std::vector<int> Shift{};
};

/// A normal that no legal hyperplane has.
struct MissingHyperplane {
  Coefficients Normal{};
  ir::NotApplicable Why;
};

/// Each normal that tiles can be cut along is either legal or missing. Those
/// are t + x and t - x for each axis, and the four diagonals t +- x0 +- x1.
struct Hyperplanes {
  /// By axis, and then the diagonals; opposite normals are neighbours.
  std::vector<Hyperplane> Legal;
  std::vector<MissingHyperplane> Missing;

  /// Null if there is no legal hyperplane with this normal.
  const Hyperplane *find(const Coefficients &Normal) const;
  std::optional<ir::NotApplicable> whyNot(const Coefficients &Normal) const;
};

/// The normal of t + x if `Sign` is 1, and of t - x if it is -1.
Coefficients axisNormal(int Axis, int Sign);

/// The normals with 1 or -1 along each of the axes and 0 along the others, each
/// followed by its opposite.
std::vector<Coefficients> unitNormals(const std::vector<int> &Axes);

/// For each normal, the hyperplane with the least slope, and then the least
/// shifts:
///
///   f[i] = u[i+1] - u[i];       =>   t + x0 shifts 0 1
///   u[i] += f[i] - f[i-1];           t - x0 shifts 0 1
Hyperplanes findHyperplanes(const ir::Region &R,
                            const analysis::Dependences &Deps);

/// One line for each legal hyperplane.
std::string print(const std::vector<Hyperplane> &Legal);
/// The same, and then one for each missing normal with its reason.
std::string print(const Hyperplanes &All);

} // namespace stencilc::schedule

#endif
