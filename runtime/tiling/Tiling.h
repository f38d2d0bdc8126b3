// A tiling: the hyperplanes that cut space and time into tiles, and the
// wavefronts that order the work inside a tile.
#ifndef STENCILC_RUNTIME_TILING_TILING_H
#define STENCILC_RUNTIME_TILING_TILING_H

#include "tiling/IterationSpace.h"

namespace stencilc::tiling {

/// A family of parallel cuts. Tile k holds the points with
/// edge(k) <= h < edge(k + 1), where steps count from the first one tiled.
struct TileDimension {
  Hyperplane Plane{};
  /// `Parts` tiles together span `Span` values of h, so that a whole number of
  /// tiles can fill a period.
  Int Span = 1, Parts = 1;
  Int Origin = 0;

  Int edge(Int K) const { return Origin + floorDiv(K * Span, Parts); }
};

constexpr int MaxDimensions = 2 * MaxAxes + 1;
using TileIndex = std::array<int, MaxDimensions>;

struct Tiling {
  /// They must bound a tile in time: either by `TimeHyperplane`, or by two
  /// hyperplanes with opposite normals. A normal is along one axis, or along a
  /// diagonal of the first two; diagonals come in opposite pairs.
  std::vector<TileDimension> Dimensions{};
  /// Hyperplanes t + x that split a tile into blocks, outermost loop first. A
  /// block runs through all its steps before the next one starts.
  std::vector<TileDimension> Wavefronts{};
  /// For a periodic axis that is cut into diamonds, the place in `Dimensions`
  /// of its t + x, which its t - x follows. Otherwise -1.
  std::array<int, MaxAxes> PeriodicDimension = {-1, -1, -1};
  int Threads = 1;
  int GroupSize = 1; ///< The threads that share one tile.

  /// The same tiles, for steps that are counted from `Steps` later. Kernels
  /// then get the same boxes wherever a run was interrupted.
  Tiling after(Int Steps) const;
};

/// The points of one stage in one step of a tile. Along a periodic axis the box
/// is unrolled, and not yet clipped to the stage's domain.
struct TileBox {
  Box Points{};
  Int Step = 0; ///< From the first one tiled.
  int Stage = 0;
  int Tag = 0; ///< Free for a caller that lists a tile's boxes itself.
};

/// Sets `Boxes` to a tile's work, in the order of the source.
void listBoxes(const IterationSpace &Space, const Tiling &T,
               const TileIndex &Tile, Range Steps, std::vector<TileBox> &Boxes);

/// An upper bound on the length of that list, for any tile of `Steps` steps.
size_t mostBoxes(const IterationSpace &Space, const Tiling &T, Int Steps);

} // namespace stencilc::tiling

#endif
