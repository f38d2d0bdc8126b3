// The step as the strategy `packed` runs it: see stencilc/packed.h.
#ifndef STENCILC_PLAN_PACKING_H
#define STENCILC_PLAN_PACKING_H

#include "plan/Plan.h"
#include "stencilc/packed.h"

#include <set>

namespace stencilc::plan {

struct Packing {
  /// Its region has the program's own arrays. The region that its kernels
  /// compute has the packed ones.
  Plan Step;
  std::vector<stencilc_packed_buffer> Buffers{};
  bool IsFused = false;
  bool Interleaves = false;
  int InterleavedBytes = 0; ///< Of a point, with a pair that may drift as one.
  int64_t Ghosts = 0; ///< The vectors beyond each end of an interleaved row.
  /// If steps are composed in registers, the array that they read.
  std::optional<int> Composed{};

  std::set<int> packedBuffers() const;
};

/// For a plan whose hyperplanes allow packed tiles.
ir::Result<Packing> planPacking(const Plan &P, const ir::PassDumps &Dumps);

} // namespace stencilc::plan

#endif
