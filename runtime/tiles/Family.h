// The tilings, each as a choice of cuts and fronts.
#ifndef STENCILC_RUNTIME_TILES_FAMILY_H
#define STENCILC_RUNTIME_TILES_FAMILY_H

#include "core/Settings.h"
#include "tiles/Tiling.h"

namespace stencilc::runtime {

/// A strategy with all its sizes.
struct Configuration {
  stencilc_strategy Strategy = STENCILC_SWEEP;
  int Threads = 1;
  int GroupSize = 1;
  /// The steps in a tile, then its width along each axis. An axis that is no
  /// longer than that width stays whole, unless it carries diamonds.
  TileSizes Tile = {Unbounded, Unbounded, Unbounded, Unbounded};
  /// The depth of a front inside the tile, along each axis; 0 for none.
  std::array<Int, MaxAxes> Front{};
  /// Keeps the source's divisions by invariants, in place of their inverses.
  bool Divides = false;

  bool operator==(const Configuration &) const = default;
};

/// Whether a face t + x exists along the axis, and the axis has two ends.
bool canSkew(const Run &R, int Axis);
bool canCarryDiamonds(const Run &R, int Axis);

/// The one axis that `partial-diamond` or `mwd` cuts into diamonds, or -1.
int diamondAxis(const Run &R, stencilc_strategy Strategy);

/// How much a diamond's width changes in a step.
inline int diamondRate(const Run &R, int Axis) {
  return R.Rising[Axis].per_step + R.Falling[Axis].per_step;
}

/// Whether the strategy applies to the region's code.
bool appliesTo(const stencilc_region &Region, stencilc_strategy Strategy);

/// Whether `sweep` or a tiling applies to the region and to these bounds.
bool canTile(const Run &R, stencilc_strategy Strategy);

/// For a strategy that `canTile`.
Tiling makeTiling(const Run &R, const Configuration &C);

} // namespace stencilc::runtime

#endif
