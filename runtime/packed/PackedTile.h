// One thread's way through tiles that it packs.
//
// Every other tile that writes what a tile accesses, or reads what it writes,
// runs wholly before it or wholly after. So a tile may work on a copy. Packing
// is the first level of its wavefront along axis 0, and unpacking the last.
#ifndef STENCILC_RUNTIME_PACKED_PACKEDTILE_H
#define STENCILC_RUNTIME_PACKED_PACKEDTILE_H

#include "core/StageFuser.h"
#include "packed/BoxUnion.h"
#include "packed/Ring.h"
#include "tiling/TileWalker.h"

namespace stencilc::runtime {

/// Computes a stage of a step on a box, with the instance's kernels and the
/// block's arrays. It must not throw.
using TileKernel =
    FunctionRef<void(const Instance &, const stencilc_block &, Int Step,
                     int Stage, const Box &Points, int Thread)>;

/// Only the constructor allocates.
class PackedTile {
public:
  /// No tile is more than `Height` steps tall. For `OnlyUpdates`, see
  /// TiledRun.h.
  PackedTile(const PackedStep &Step, const tiling::Tiling &T, Int Height,
             int Thread, bool OnlyUpdates);
  PackedTile(const PackedTile &) = delete;

  /// The most memory that `run` needs for any of those tiles.
  static size_t mostBytes(const PackedStep &Step, const tiling::Tiling &T,
                          Int Height);

  /// Runs the walker's boxes, whose steps count from `FirstStep`.
  void run(tiling::TileWalker &Walker, Int FirstStep, std::span<char> Memory,
           TileKernel Compute);

private:
  using Shifts = std::array<Int, MaxAxes>;
  struct Footprint {
    BoxUnion Packed, Unpacked;
  };

  void survey(std::span<const tiling::TileBox> Boxes, Int FirstStep);
  void layOut(std::span<char> Memory);
  void pack(size_t Place, Range Planes);
  void unpack(size_t Place, Range Planes);
  void finishBoxes();
  void pointKernels(Int Oldest, const Shifts &Shift);

  const PackedStep &Step;
  const tiling::Tiling &T;
  const int Thread;
  std::vector<int> Places; ///< In `Step.Arrays`, by number; -1 if not packed.
  // These two are in the order of `Step.Arrays`.
  std::vector<Footprint> Footprints;
  std::vector<Ring> Rings;
  std::vector<stencilc_array> Views;
  stencilc_block Block;
  std::optional<StageFuser> Fuser;
  Box Hull{}; ///< Of the tile's points.
  Range Lags; ///< By which its boxes trail the wavefront along axis 0.
};

} // namespace stencilc::runtime

#endif
