// The boxes of one diamond, which may lie in two views, for the tiling
// library's walker.
#ifndef STENCILC_RUNTIME_MPI_DIAMONDWALK_H
#define STENCILC_RUNTIME_MPI_DIAMONDWALK_H

#include "mpi/Diamonds.h"
#include "tiling/TileWalker.h"

namespace stencilc::runtime::mpi {

/// The rows about which a rank's separators zigzag: an odd number of them, the
/// first and the last at its seams, or without bound at a wall.
std::vector<Int> placeSeparators(const Territory &T, const Diamonds &D);

/// The diamonds' wavefronts, in which an operation stands for a stage.
std::vector<tiling::TileDimension> wavefrontsOf(const Diamonds &D);

class DiamondWalk {
public:
  DiamondWalk(const Territory &T, const Diamonds &D,
              std::span<const tiling::TileDimension> Wavefronts, Range Steps,
              int Thread)
      : T(T), D(D), Steps(Steps), Axis(T.Own.J.Axis), Thread(Thread),
        Walker(Wavefronts, 0) {}

  /// The steps of a row of tiles.
  static Range stepsOf(Int Row, Int Height, Range All) {
    return (Range{(Row - 1) * Height, (Row + 1) * Height} + All.Lo) & All;
  }

  /// Turns to one of `Shares` shares of the tile between two separators.
  /// Returns the number of positions of its outermost wavefront.
  Int begin(Range Separators, Int Row, int Share, int Shares);

  void run(Int Position);

private:
  /// The view that a box is stored to, and the one that an exchange copies
  /// from. A box's tag holds both.
  enum Owner { ThisRank, RankBelow, RankAbove, Owners };
  struct Place {
    const View *In = nullptr;
    Int Shift = 0;
  };

  Place placeOf(int Which) const;
  void addBoxes(Int Step, int Number, Range Rows);
  void runBox(const tiling::TileBox &Next) const;
  int fieldOf(Int Step, int Number) const;

  const Territory &T;
  const Diamonds &D;
  Range Steps;
  int Axis, Thread;
  tiling::TileWalker Walker;
};

} // namespace stencilc::runtime::mpi

#endif
