// mwd: multicore wavefront diamonds (Malas et al., SISC 2015). Diamonds along
// axis 1 are extruded along axis 0, and a group of threads that share a cache
// runs a wavefront through each.
#include "tiling/Strategy.h"

namespace stencilc::tiling {

static WhyNot checkMwd(const HyperplaneSet &Planes) {
  if (Planes.axes() < 3)
    return "it needs three dimensions";
  const WhyNot NoWavefront = Planes.whyNoSkew(0);
  return NoWavefront ? NoWavefront : Planes.whyNoDiamonds(1);
}

static void cutMwd(TilingBuilder &Builder) {
  Builder.runWavefront(0);
  Builder.cutDiamonds(1);
  Builder.runWavefront(2);
}

extern constexpr Strategy Mwd{
    .Name = "mwd",
    .Check = checkMwd,
    .LeadingAxis = [](const HyperplaneSet &) { return 1; },
    .ChooseSizes = sizeTimeTiles,
    .Cut = cutMwd,
    .Needs = {.SeveralCacheLevels = true, .SeveralCores = true},
    .Cost = {.Overhead = 1.1, .OverheadInGroups = 1.2},
    .Plot = {.Axis = 1},
    .HasThreadGroups = true};

} // namespace stencilc::tiling
