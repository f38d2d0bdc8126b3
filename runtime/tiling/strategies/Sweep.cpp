// sweep: one step at a time, in blocks that the threads share. It needs no
// hyperplanes, so it always applies.
#include "tiling/Strategy.h"

namespace stencilc::tiling {

/// The blocks stream along the outermost axis, and their planes stay in the
/// second cache while the sweep passes.
static void sizeSweep(const SizeRequest &Request, Configuration &C) {
  const SizingProblem &P = Request.Problem;
  const int Axes = P.Space.axes();
  C.Tile[0] = 1;
  if (Axes == 1)
    return;
  const double RowBytes = P.BytesPerPoint * P.Space.extent(Axes - 1);
  const double Rows = Request.Scale.Width * P.Target.SecondCache / RowBytes;
  if (Axes == 2) {
    C.Tile[1] = roundUp(std::max(Rows / 2, 8.0), 4);
    return;
  }
  C.Tile[1] = roundUp(4 * Request.Scale.Depth, 2);
  C.Tile[2] = roundUp(
      std::max(Rows / (P.Radius[0] + 2), 8.0 * std::max(1, P.Radius[1])), 2);
}

constexpr Strategy Sweep{.Name = "sweep",
                         .Kind = StrategyKind::Sweeps,
                         .LeadingAxis =
                             [](const HyperplaneSet &Planes) {
                               return std::max(0, Planes.axes() - 2);
                             },
                         .ChooseSizes = sizeSweep};

} // namespace stencilc::tiling
