// A strategy together with its sizes and threads.
#ifndef STENCILC_RUNTIME_TILING_CONFIGURATION_H
#define STENCILC_RUNTIME_TILING_CONFIGURATION_H

#include "tiling/Hyperplanes.h"

#include <string>

namespace stencilc::tiling {

struct Strategy;
extern const Strategy Sweep;

/// Steps, then points along each axis from the outermost.
using TileSizes = std::array<Int, 1 + MaxAxes>;

struct Configuration {
  const tiling::Strategy *Strategy = &Sweep;
  int Threads = 1;
  int GroupSize = 1; ///< The threads that share one tile.
  /// An axis that is no longer than its size stays whole, unless it is cut into
  /// diamonds.
  TileSizes Tile = {Unbounded, Unbounded, Unbounded, Unbounded};
  /// The depth of a wavefront inside the tile, along each axis; 0 for none.
  std::array<Int, MaxAxes> Wavefront{};
  /// Keeps the source's divisions by invariants, in place of their inverses.
  bool Divides = false;
  /// For `rect`: the tiles are found at run time, and need no hyperplanes (see
  /// chain/Schedule.h). They follow each other along the one axis that has a
  /// `Wavefront`, which is then the most by which a sweep may trail another.
  bool Chained = false;

  bool sweeps() const { return Strategy == &Sweep; }
  bool operator==(const Configuration &) const = default;
};

/// Such as "32x64x*": steps, then each axis, with a star for no limit.
std::string formatTile(const Configuration &C, int Axes);

} // namespace stencilc::tiling

#endif
