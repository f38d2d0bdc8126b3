// The cells beyond fixed walls.
#ifndef STENCILC_SPECTRAL_WALLS_H
#define STENCILC_SPECTRAL_WALLS_H

#include "spectral/Method.h"

namespace stencilc::spectral {

/// Calls `Body` on each point from which `Offset` leads out of the interior. A
/// point may come more than once.
void forEachOutside(const Problem &P, const Point &Offset,
                    const std::function<void(const Point &)> &Body);

/// The same for the cells of fixed walls that some tap finds.
void forEachWallCell(const Problem &P,
                     const std::function<void(const Point &)> &Body);

/// A flag for each axis and side.
using WallSet = std::array<std::array<bool, 2>, Rank>;

/// The walls that each step of a forced job reads.
class WallSource {
public:
  WallSource(const Problem &P, const Job &Work);
  /// Valid until the next call.
  const Field &at(int64_t Step);
  /// The faces that own a cell which changes with time.
  const WallSet &driven() const { return Driven; }
  /// Where `at` puts those cells.
  const std::vector<const double *> &drivenCells() const { return Changing; }

private:
  struct Alternating {
    double *Cell;
    std::array<double, MostPhases> Values;
  };
  const Problem &P;
  const Job &Work;
  Grid Scratch;
  Field View;
  stencilc_field Exported{};
  std::vector<Alternating> Differing;
  std::vector<const double *> Changing;
  WallSet Driven{};
};

/// What one fixed wall adds to the layer of points next to it, for a step of
/// radius 1. The axis across the wall counts steps instead of points.
struct Face {
  int Axis, Side;
  Grid Values;
  double Largest = 0;
};

/// One for each fixed wall that is read and is in `Driven`, or that is not in
/// it if `Wanted` is false. They are all zero.
std::vector<Face> makeFaces(const Problem &P, int64_t Steps,
                            const WallSet &Driven, bool Wanted);

/// Adds one step's walls at a place along the face's axis, and notes them in
/// `Seen`. A corner belongs to the face of its first axis.
void addWall(const Problem &P, const Field &Walls, const Face &To, int64_t Slot,
             Range &Seen);

/// The faces of a job's walls in each phase, but for those that are driven.
std::vector<Face> standingFaces(const Problem &P, const Job &Work,
                                const WallSet &Driven, Range &Seen);

} // namespace stencilc::spectral

#endif
