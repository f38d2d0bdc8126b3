// The faces that each tiling needs. The runtime cuts along them.
#ifndef STENCILC_SCHEDULE_TILINGS_H
#define STENCILC_SCHEDULE_TILINGS_H

#include "schedule/Hyperplanes.h"

namespace stencilc::schedule {

struct Faces {
  int Axes;
  const analysis::Dependences &Deps;
  const Hyperplanes &Planes;
};

std::optional<ir::NotApplicable> rectObstacle(const Faces &F);
std::optional<ir::NotApplicable> partialDiamondObstacle(const Faces &F);
std::optional<ir::NotApplicable> diamondObstacle(const Faces &F);
std::optional<ir::NotApplicable> mwdObstacle(const Faces &F);
std::optional<ir::NotApplicable> nonconvexObstacle(const Faces &F);

} // namespace stencilc::schedule

#endif
