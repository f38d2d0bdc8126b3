// diamond: diamonds along every axis (Bandishti et al., SC 2012). It cuts along
// both hyperplanes of each axis, which are legal for box stencils too and leave
// a tile a box in every step.
#include "tiling/Strategy.h"

namespace stencilc::tiling {

static WhyNot checkDiamond(const HyperplaneSet &Planes) {
  for (int Axis = 0; Axis < Planes.axes(); ++Axis)
    if (const WhyNot Reason = Planes.whyNoDiamonds(Axis))
      return Reason;
  return std::nullopt;
}

static void sizeDiamond(const SizeRequest &Request, Configuration &C) {
  const SizingProblem &P = Request.Problem;
  const int Axes = P.Space.axes();
  for (int Axis = 0; Axis < Axes; ++Axis)
    sizeAxis(Request, Axis, C);
  sizeLeadingAxis(Request, C);
  widenOuterAxes(P, C);
  // Even a row that stays whole needs a finite width, being cut into diamonds.
  if (Axes > 1)
    C.Tile[Axes] = std::min(C.Tile[Axes], 2 * P.Space.extent(Axes - 1));
}

static void cutDiamond(TilingBuilder &Builder) {
  for (int Axis = 0; Axis < Builder.Space.axes(); ++Axis)
    Builder.cutDiamonds(Axis);
}

extern constexpr Strategy Diamond{
    .Name = "diamond",
    .Check = checkDiamond,
    .LeadingAxis = [](const HyperplaneSet &) { return 0; },
    .ChooseSizes = sizeDiamond,
    .Cut = cutDiamond,
    .Needs = {.SeveralCacheLevels = true, .SeveralCores = true},
    .Cost = {.Overhead = 1.25}};

} // namespace stencilc::tiling
