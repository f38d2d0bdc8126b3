// The geometric model of arithmetic intensity (Khilkov, section 2).
#ifndef STENCILC_ANALYSIS_INTENSITY_H
#define STENCILC_ANALYSIS_INTENSITY_H

#include "core/Box.h"
#include "ir/Region.h"

namespace stencilc::analysis {

/// A point of the stencil S: how many levels back it lies, and where.
struct Offset {
  int64_t Back = 0;
  std::array<int64_t, ir::MaxAxes> At{};
  auto operator<=>(const Offset &) const = default;
};

/// The stages that compute new values over a volume.
std::vector<int> findSweeps(const ir::Region &R);

/// The values that a sweep reads from earlier ones, with the point itself. A
/// level is one sweep of the grid; edge updates and copies are not counted.
std::vector<Offset> findStencil(const ir::Region &R);

/// A box of a tile T, on one level.
struct Slice {
  int64_t Level = 0;
  runtime::Box Where{};
};

struct TileCounts {
  double Points = 0; ///< |T|
  double Loads = 0;  ///< |T + S| - |T|
};

TileCounts countTile(const std::vector<Slice> &Tile,
                     const std::vector<Offset> &Stencil);

/// The constant K in |T| / (|T + S| - |T|) <= K * (values in the cache)^(1/n)
/// for n axes, if Conjecture 2.5 holds. docs/strategies.md derives it.
double boundConstant(const std::vector<Offset> &Stencil, int Axes);

} // namespace stencilc::analysis

#endif
