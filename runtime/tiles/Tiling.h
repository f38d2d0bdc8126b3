// A tiling: the faces that cut space and time into tiles, and the order of the
// work inside one.
#ifndef STENCILC_RUNTIME_TILES_TILING_H
#define STENCILC_RUNTIME_TILES_TILING_H

#include "core/Run.h"

namespace stencilc::runtime {

/// A family of parallel cuts. Tile k holds the points with
/// edge(k) <= h < edge(k + 1), for steps counted from the first one tiled.
struct Cut {
  stencilc_hyperplane Face{};
  /// `Parts` tiles span `Span` values of h, so that they can close a ring.
  Int Span = 1, Parts = 1;
  Int Origin = 0;

  Int edge(Int K) const { return Origin + floorDiv(K * Span, Parts); }
  Int shift(int Stage) const { return Face.shifts ? Face.shifts[Stage] : 0; }
};

/// The face h = step.
constexpr stencilc_hyperplane TimeFace = {1, {0, 0, 0}, {1, 1, 1}, nullptr};

constexpr int MaxCuts = 2 * MaxAxes + 1;
using TileIndex = std::array<int, MaxCuts>;

struct Tiling {
  /// Either TimeFace is among them, or two faces that oppose each other.
  std::vector<Cut> Cuts{};
  /// Cuts along single axes that split a tile into blocks, outermost loop
  /// first. A block runs through all its steps before the next one starts.
  std::vector<Cut> Fronts{};
  /// For an axis whose diamonds close into a ring, the place in `Cuts` of its
  /// rising cut, which the falling one follows. Otherwise -1.
  std::array<int, MaxAxes> RingCut = {-1, -1, -1};
  int Threads = 1;
  int GroupSize = 1; ///< Threads that share a tile.

  /// The same tiles, for steps that are counted from `Steps` later. Kernels
  /// then get the same boxes wherever a run was interrupted.
  Tiling after(Int Steps) const;
};

/// One stage of one step on a box. Along a ring the box is unrolled, and not
/// yet clipped to the stage's domain.
struct Piece {
  Box Where{};
  Int Step = 0; ///< From the first one tiled.
  int Stage = 0;
};

/// Sets `Pieces` to a tile's work in the order of the source, where
/// steps `First` to `First + Count - 1` are tiled.
void listPieces(const Run &R, const Tiling &T, const TileIndex &Tile, Int First,
                Int Count, std::vector<Piece> &Pieces);

/// No tile has more pieces.
size_t mostPieces(const Run &R, const Tiling &T, Int Count);

/// The least and the greatest shift of a cut's stages.
std::pair<Int, Int> shiftRange(const Cut &C, int Stages);

} // namespace stencilc::runtime

#endif
