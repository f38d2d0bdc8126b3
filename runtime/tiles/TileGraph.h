// The tiles of a run, and the order that they must keep.
#ifndef STENCILC_RUNTIME_TILES_TILEGRAPH_H
#define STENCILC_RUNTIME_TILES_TILEGRAPH_H

#include "tiles/Tiling.h"

#include <optional>

namespace stencilc::runtime {

/// No face falls along a dependence, so tile k + e_i waits for tile k and no
/// other edge is needed, provided that the tiles in between are all there. The
/// graph therefore holds every tile whose closure meets the real hull of the
/// steps, empty or not: the segment between two points stays in that hull.
struct TileGraph {
  std::vector<TileIndex> Tiles; ///< In lexicographic order.
  /// By tile and cut, the tile that waits; -1 if there is none.
  std::vector<std::array<int, MaxCuts>> Successors;
  std::vector<int> Waits; ///< By tile, how many tiles it waits for.
};

/// The graph for `Count` steps, unless it has more than `MostTiles`.
std::optional<TileGraph> buildTileGraph(const Run &R, const Tiling &T,
                                        Int Count, size_t MostTiles);

} // namespace stencilc::runtime

#endif
