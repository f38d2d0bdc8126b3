#include "schedule/Tilings.h"

#include "ir/Text.h"
#include "schedule/Nonconvex.h"

namespace stencilc::schedule {

using Applicability = std::optional<ir::NotApplicable>;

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

static Applicability onAxis(size_t Axis, const ir::Result<Face> &Wanted) {
  if (const auto *Why = std::get_if<ir::NotApplicable>(&Wanted))
    return ir::NotApplicable{ir::cat("along axis ", Axis, ", ", Why->Cause)};
  return std::nullopt;
}

static Applicability skewObstacle(const Faces &F, size_t Axis) {
  if (F.Wraps[Axis])
    return ir::NotApplicable{ir::cat("axis ", Axis, " wraps round")};
  return onAxis(Axis, F.Rising[Axis]);
}

static Applicability diamondsObstacle(const Faces &F, size_t Axis) {
  const Applicability Rising = onAxis(Axis, F.Rising[Axis]);
  return Rising ? Rising : onAxis(Axis, F.Falling[Axis]);
}

static Applicability
unlessAnyAxis(const Faces &F, Applicability (*Test)(const Faces &, size_t)) {
  for (size_t Axis = 1; Axis < F.Rising.size(); ++Axis)
    if (!Test(F, Axis))
      return std::nullopt;
  return Test(F, 0);
}

Applicability rectObstacle(const Faces &F) {
  return unlessAnyAxis(F, skewObstacle);
}

Applicability partialDiamondObstacle(const Faces &F) {
  return unlessAnyAxis(F, diamondsObstacle);
}

Applicability diamondObstacle(const Faces &F) {
  for (size_t Axis = 0; Axis < F.Rising.size(); ++Axis)
    if (Applicability Why = diamondsObstacle(F, Axis))
      return Why;
  return std::nullopt;
}

Applicability mwdObstacle(const Faces &F) {
  if (F.Rising.size() < 3)
    return ir::NotApplicable{"it needs three dimensions"};
  const Applicability Wavefront = skewObstacle(F, 0);
  return Wavefront ? Wavefront : diamondsObstacle(F, 1);
}

Applicability nonconvexObstacle(const Faces &F) {
  if (const auto *Why = std::get_if<ir::NotApplicable>(&F.Oblique))
    return *Why;
  return std::nullopt;
}

} // namespace stencilc::schedule
