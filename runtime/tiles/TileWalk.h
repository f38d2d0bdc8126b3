// The order of the work inside one tile.
#ifndef STENCILC_RUNTIME_TILES_TILEWALK_H
#define STENCILC_RUNTIME_TILES_TILEWALK_H

#include "tiles/Tiling.h"

namespace stencilc::runtime {

/// One thread's walk through tiles. Only the constructor allocates.
class TileWalk {
public:
  /// For a tiling of steps `First` to `First + Count - 1`.
  TileWalk(const Run &R, const stencilc_block &Block, const Tiling &T,
           Int First, Int Count, int Thread);

  /// Turns to one of the tile's `GroupSize` slices. Returns the number of
  /// positions of its outermost front, which is the same for every slice.
  Int begin(const TileIndex &Tile, int Slice);

  /// Runs the slice's work at one position of the outermost front.
  void run(Int Position) { runBlock(0, FirstPosition + Position); }

private:
  void runBlock(size_t Depth, Int Position);
  void runPiece(const Piece &P, int Axis = 0);

  const Run &R;
  const stencilc_block &Block;
  const Tiling &T;
  Int First, Count;
  void *Scratch;
  Int FirstPosition = 0;
  /// The slice's pieces, then those of the current block of each front.
  std::array<std::vector<Piece>, MaxAxes> Pieces;
};

} // namespace stencilc::runtime

#endif
