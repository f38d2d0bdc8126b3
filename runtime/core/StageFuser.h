// Runs the boxes of neighbouring stages in a region's fused loops.
//
// A fused loop takes only the points that all its stages have, in whole
// vectors. The rest of each box is peeled off, and goes to the stage's own
// kernel. With each box moved forward by its stage's lag, the parts run in this
// order, which no dependence opposes:
//
//   +-----------------+
//   |        1        |
//   +---+---------+---+
//   | 2 | 3 fused | 4 |
//   +---+---------+---+
//   |        5        |
//   +-----------------+
#ifndef STENCILC_RUNTIME_CORE_STAGEFUSER_H
#define STENCILC_RUNTIME_CORE_STAGEFUSER_H

#include "core/Instance.h"

namespace stencilc::runtime {

/// A column at which the vectors of a fused loop are aligned, in every row that
/// it stores to. Without one it would be slower than its stages' own kernels,
/// which align each row.
std::optional<Int> alignedColumnOf(const Instance &Inst,
                                   const stencilc_variant &Loop);

/// Whether rows of so many points repay the peeling of their ends.
bool suitsFusion(const Instance &Inst, const stencilc_variant &Loop,
                 Int Columns);

/// Computes one thread's boxes without their reductions, as if in the order in
/// which they are added.
class alignas(64) StageFuser {
public:
  /// For the program's arrays, unless all have `AlignedColumn` in common.
  /// Throws `std::bad_alloc`.
  StageFuser(const Instance &Inst, const stencilc_block &Block, int Thread,
             std::optional<Int> AlignedColumn = {});

  /// The same for another thread.
  StageFuser(const StageFuser &Other, int Thread) : StageFuser(Other) {
    Scratch = Inst.Scratch.of(Thread);
  }

  /// It may hold the box back, until the next call or `finish`.
  void add(Int Step, int Stage, const Box &Points);
  void finish();

private:
  struct Loop {
    const stencilc_variant *Variant = nullptr; ///< Null if it is not used.
    Int AlignedColumn = 0;
  };

  Box findCore() const;
  void runPeeled(const Box &Part) const;
  void runAround(const Box &Core) const;

  const Instance &Inst;
  const stencilc_block &Block;
  void *Scratch;
  std::vector<Loop> Loops;

  const Loop *Current = nullptr; ///< That of the boxes which are held.
  Int HeldStep = 0;
  int Count = 0; ///< The loop's stages up to the last that has a box.
  std::array<Box, STENCILC_MAX_FUSED> Held{}; ///< Moved forward by their lags.
};

/// One for each thread. Throws `std::bad_alloc`.
std::vector<StageFuser> makeFusers(const Instance &Inst,
                                   const stencilc_block &Block, int Threads);

} // namespace stencilc::runtime

#endif
