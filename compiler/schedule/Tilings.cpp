#include "schedule/Tilings.h"

#include "ir/Text.h"

namespace stencilc::schedule {

using Applicability = std::optional<ir::NotApplicable>;

static Applicability onAxis(const Faces &F, size_t Axis, int Sign) {
  if (const Applicability Why = F.Planes.whyNot(axisNormal(Axis, Sign)))
    return ir::NotApplicable{ir::cat("along axis ", Axis, ", ", Why->Cause)};
  return std::nullopt;
}

static Applicability skewObstacle(const Faces &F, size_t Axis) {
  if (F.Deps.Periodic[Axis])
    return ir::NotApplicable{ir::cat("axis ", Axis, " wraps round")};
  return onAxis(F, Axis, 1);
}

static Applicability diamondsObstacle(const Faces &F, size_t Axis) {
  const Applicability Rising = onAxis(F, Axis, 1);
  return Rising ? Rising : onAxis(F, Axis, -1);
}

static Applicability
unlessAnyAxis(const Faces &F, Applicability (*Test)(const Faces &, size_t)) {
  for (int Axis = 1; Axis < F.Axes; ++Axis)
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
  for (int Axis = 0; Axis < F.Axes; ++Axis)
    if (Applicability Why = diamondsObstacle(F, Axis))
      return Why;
  return std::nullopt;
}

Applicability mwdObstacle(const Faces &F) {
  if (F.Axes < 3)
    return ir::NotApplicable{"it needs three dimensions"};
  const Applicability Wavefront = skewObstacle(F, 0);
  return Wavefront ? Wavefront : diamondsObstacle(F, 1);
}

Applicability nonconvexObstacle(const Faces &F) {
  for (const Coefficients &Normal : unitNormals({0, 1}))
    if (Applicability Why = F.Planes.whyNot(Normal))
      return Why;
  return std::nullopt;
}

} // namespace stencilc::schedule
