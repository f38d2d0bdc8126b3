// The geometric model of arithmetic intensity (Khilkov, section 2).
#ifndef STENCILC_ANALYSIS_INTENSITY_H
#define STENCILC_ANALYSIS_INTENSITY_H

#include "ir/Region.h"
#include "stencilc/kernel.h"

namespace stencilc::analysis {

/// A point of the stencil S: how many levels back it lies, and where.
struct StencilPoint {
  int64_t Back = 0;
  std::array<int64_t, ir::MaxAxes> At{};
  auto operator<=>(const StencilPoint &) const = default;
};

/// The stages that compute new values over a volume.
std::vector<int> findSweeps(const ir::Region &R);

/// The values that a sweep reads from earlier ones, with the point itself. A
/// level is one sweep of the grid; edge updates and copies are not counted.
std::vector<StencilPoint> findStencil(const ir::Region &R);

/// A box of a tile T, on one level.
struct TileBox {
  int64_t Level = 0;
  stencilc_box Where{};
};

struct TileCounts {
  double Points = 0; ///< |T|
  double Loads = 0;  ///< |T + S| - |T|
};

TileCounts countTile(const std::vector<TileBox> &Tile,
                     const std::vector<StencilPoint> &Stencil);

/// The constant K in |T| / (|T + S| - |T|) <= K * (values in the cache)^(1/n)
/// for n axes, if Conjecture 2.5 holds. docs/strategies.md derives it.
double boundConstant(const std::vector<StencilPoint> &Stencil, int Axes);

} // namespace stencilc::analysis

#endif
