#include "schedule/Tilings.h"

#include "ir/Text.h"
#include "schedule/Nonconvex.h"

namespace stencilc::schedule {

using Verdict = std::optional<ir::Obstacle>;

Faces findFaces(const ir::Region &R, const analysis::Dependences &Found) {
  Faces F{{}, {}, {}, findObliqueFaces(R, Found)};
  for (int Axis = 0; Axis < R.Axes; ++Axis) {
    Face Normal;
    Normal.PerAxis[Axis] = 1;
    F.Rising.push_back(findFace(R, Found, Normal));
    Normal.PerAxis[Axis] = -1;
    F.Falling.push_back(findFace(R, Found, Normal));
    F.Wraps.push_back(Found.Rings[Axis].has_value());
  }
  return F;
}

static Verdict onAxis(size_t Axis, const ir::Result<Face> &Wanted) {
  if (const auto *Why = std::get_if<ir::Obstacle>(&Wanted))
    return ir::Obstacle{ir::cat("along axis ", Axis, ", ", Why->Cause)};
  return std::nullopt;
}

static Verdict skewObstacle(const Faces &F, size_t Axis) {
  if (F.Wraps[Axis])
    return ir::Obstacle{ir::cat("axis ", Axis, " wraps round")};
  return onAxis(Axis, F.Rising[Axis]);
}

static Verdict diamondsObstacle(const Faces &F, size_t Axis) {
  const Verdict Rising = onAxis(Axis, F.Rising[Axis]);
  return Rising ? Rising : onAxis(Axis, F.Falling[Axis]);
}

static Verdict unlessAnyAxis(const Faces &F,
                             Verdict (*Test)(const Faces &, size_t)) {
  for (size_t Axis = 1; Axis < F.Rising.size(); ++Axis)
    if (!Test(F, Axis))
      return std::nullopt;
  return Test(F, 0);
}

Verdict rectObstacle(const Faces &F) { return unlessAnyAxis(F, skewObstacle); }

Verdict partialDiamondObstacle(const Faces &F) {
  return unlessAnyAxis(F, diamondsObstacle);
}

Verdict diamondObstacle(const Faces &F) {
  for (size_t Axis = 0; Axis < F.Rising.size(); ++Axis)
    if (Verdict Why = diamondsObstacle(F, Axis))
      return Why;
  return std::nullopt;
}

Verdict mwdObstacle(const Faces &F) {
  if (F.Rising.size() < 3)
    return ir::Obstacle{"it needs three dimensions"};
  const Verdict Wavefront = skewObstacle(F, 0);
  return Wavefront ? Wavefront : diamondsObstacle(F, 1);
}

Verdict nonconvexObstacle(const Faces &F) {
  if (const auto *Why = std::get_if<ir::Obstacle>(&F.Oblique))
    return *Why;
  return std::nullopt;
}

} // namespace stencilc::schedule
