// The work of one diamond, as boxes for the tiling library's walker. A diamond
// at an interface also has boxes in the neighbour's rows, and boxes that copy
// halos between the two ranks' arrays.
#ifndef STENCILC_RUNTIME_MPI_DIAMONDBOXES_H
#define STENCILC_RUNTIME_MPI_DIAMONDBOXES_H

#include "mpi/Diamonds.h"
#include "tiling/Tiling.h"

namespace stencilc::runtime::mpi {

/// The rows about which a rank's separators zigzag. Their number is odd. The
/// first and the last lie at the rank's interfaces, or at infinity where the
/// grid ends.
std::vector<Int> placeSeparators(const Subdomain &Sub, const Diamonds &D);

/// The wavefronts inside a diamond. An operation takes the place of a stage.
std::vector<tiling::TileDimension> wavefrontsOf(const Subdomain &Sub,
                                                const Diamonds &D);

/// Which of all the steps a row of tiles covers.
inline Range stepsOfRow(Int Row, Int Height, Range All) {
  return (Range{(Row - 1) * Height, (Row + 1) * Height} + All.Lo) & All;
}

class DiamondBoxes {
public:
  DiamondBoxes(const Subdomain &Sub, const Diamonds &D, Range Steps)
      : Sub(Sub), D(D), Steps(Steps), Axis(Sub.Own.J.Axis) {}

  /// Sets `Boxes` to the work of the tile between two separators in a row of
  /// tiles, in the order of the source.
  void list(Range Separators, Int Row,
            std::vector<tiling::TileBox> &Boxes) const;

  /// Computes any part of one of those boxes.
  void compute(const tiling::TileBox &Next, int Thread) const;

private:
  /// Whose arrays a box stores to, and whose arrays an exchange copies from. A
  /// box's tag holds both.
  enum Owner { ThisRank, RankBelow, RankAbove, Owners };
  struct Place {
    const BoundJob *In = nullptr;
    Int Shift = 0;
  };

  Place placeOf(int Which) const;
  void addBoxes(Int Step, int Number, Range Rows,
                std::vector<tiling::TileBox> &Boxes) const;
  int fieldOf(Int Step, int Number) const;

  const Subdomain &Sub;
  const Diamonds &D;
  Range Steps;
  int Axis;
};

} // namespace stencilc::runtime::mpi

#endif
