// The faces that each tiling needs. The runtime cuts along them.
#ifndef STENCILC_SCHEDULE_TILINGS_H
#define STENCILC_SCHEDULE_TILINGS_H

#include "schedule/Face.h"

namespace stencilc::schedule {

struct Faces {
  /// For each axis, t + x and t - x.
  std::vector<ir::Result<Face>> Rising, Falling;
  std::vector<bool> Wraps;
  /// t +- floor(x0 / R0) +- floor(x1 / R1), in pairs that oppose each other.
  ir::Result<std::vector<Face>> Oblique;
};

Faces findFaces(const ir::Region &R, const analysis::Dependences &Found);

std::optional<ir::NotApplicable> rectObstacle(const Faces &F);
std::optional<ir::NotApplicable> partialDiamondObstacle(const Faces &F);
std::optional<ir::NotApplicable> diamondObstacle(const Faces &F);
std::optional<ir::NotApplicable> mwdObstacle(const Faces &F);
std::optional<ir::NotApplicable> nonconvexObstacle(const Faces &F);

} // namespace stencilc::schedule

#endif
