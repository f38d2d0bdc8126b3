// partial-diamond: diamonds along the outermost axis that allows them, and
// wavefronts along the others (Bandishti et al., SC 2012).
#include "tiling/Strategy.h"

namespace stencilc::tiling {

static int firstDiamondAxis(const HyperplaneSet &Planes) {
  return Planes.firstAxisWithout(&HyperplaneSet::whyNoDiamonds);
}

static WhyNot checkPartialDiamond(const HyperplaneSet &Planes) {
  return firstDiamondAxis(Planes) < 0 ? Planes.whyNoDiamonds(0) : std::nullopt;
}

static void cutPartialDiamond(TilingBuilder &Builder) {
  const int DiamondAxis = firstDiamondAxis(Builder.Space.Hyperplanes);
  for (int Axis = 0; Axis < Builder.Space.axes(); ++Axis)
    if (Axis == DiamondAxis)
      Builder.cutDiamonds(Axis);
    else
      Builder.runWavefront(Axis);
}

extern constexpr Strategy PartialDiamond{
    .Name = "partial-diamond",
    .Check = checkPartialDiamond,
    .LeadingAxis = firstDiamondAxis,
    .ChooseSizes = sizeTimeTiles,
    .Cut = cutPartialDiamond,
    .Needs = {.SeveralCacheLevels = true, .SeveralCores = true},
    .Cost = {.Overhead = 1.05},
    .IsDistributed = true};

} // namespace stencilc::tiling
