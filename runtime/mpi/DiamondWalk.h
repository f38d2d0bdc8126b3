// The order of the work inside one diamond, which may lie in two views.
#ifndef STENCILC_RUNTIME_MPI_DIAMONDWALK_H
#define STENCILC_RUNTIME_MPI_DIAMONDWALK_H

#include "mpi/Diamonds.h"

namespace stencilc::runtime::mpi {

/// The rows about which a rank's separators zigzag: an odd number of them, the
/// first and the last at its seams, or without bound at a wall.
std::vector<Int> placeSeparators(const Territory &T, const Diamonds &D);

class DiamondWalk {
public:
  DiamondWalk(const Territory &T, const Diamonds &D, Range Steps, int Thread)
      : T(T), D(D), Steps(Steps), Axis(T.Own.J.Axis), Thread(Thread) {}

  /// The steps of a row of tiles.
  static Range stepsOf(Int Row, Int Height, Range All) {
    return (Range{(Row - 1) * Height, (Row + 1) * Height} + All.Lo) & All;
  }

  /// Turns to one of `Slices` runs of steps of the tile between two separators.
  /// Returns the positions of its outermost front, the same for every slice.
  Range begin(Range Separators, Int Row, int Slice, int Slices);

  void run(Int Position) { runBlock(0, Position); }

private:
  struct Place {
    const View *In = nullptr;
    Int Shift = 0;
  };
  /// An operation on a box of the rank's own coordinates.
  struct Piece {
    Box Where;
    Int Step;
    int Number;
    Place To, From; ///< Only an exchange has a `From`.
  };

  void addPieces(Int Step, int Number, Range Rows);
  void keepSlice(int Slice, int Slices);
  Range positionsOf(int Depth) const;
  Int lagOf(const Piece &P, int Depth) const;
  void runBlock(int Depth, Int Position);
  void runPiece(const Piece &P) const;
  int fieldOf(Int Step, int Number) const;

  const Territory &T;
  const Diamonds &D;
  Range Steps;
  int Axis, Thread;
  /// The slice's pieces, then those of the current block of each front.
  std::array<std::vector<Piece>, MaxAxes> Pieces;
};

} // namespace stencilc::runtime::mpi

#endif
