// The order of the work inside one task.
#ifndef STENCILC_RUNTIME_CHAIN_WALKER_H
#define STENCILC_RUNTIME_CHAIN_WALKER_H

#include "base/FunctionRef.h"
#include "chain/Schedule.h"

namespace stencilc::runtime::chain {

/// One thread's walk through tasks, tile by tile. The leading axis is the
/// innermost loop. A part costs nothing in the tiles that it misses. Only the
/// constructor allocates.
class Walker {
public:
  using Kernel = FunctionRef<void(int Link, const Box &Points)>;

  Walker(const Shape &Tiles, size_t MostParts);

  void run(std::span<const Part> Parts, Kernel Compute) {
    walk(0, Parts, Compute);
  }

private:
  /// The loop over the tiles along one axis.
  struct Level {
    int Axis = 0;
    Int Size = 0;
    std::vector<const Part *> Active{}; ///< The parts in the current tile.
    std::vector<Part> Clipped{};        ///< The same, for the next level.

    Range tilesOf(const Part &P) const;
    Box clipTo(const Part &P, Int Tile) const;
    /// Finds the active parts, and the next tile in which they differ.
    Int activate(std::span<const Part> Parts, Int Tile);
  };

  void walk(size_t Depth, std::span<const Part> Parts, Kernel Compute);

  std::vector<Level> Levels;
};

} // namespace stencilc::runtime::chain

#endif
