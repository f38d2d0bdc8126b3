#include "core/Update.h"

#include "core/Effects.h"

#include <atomic>

namespace stencilc::runtime {

/// Only beyond the first and the last row may there be no memory. A small box
/// would not repay the tests of the flags.
static bool suitsOverrun(const Box &Points, const Box &Whole, int Inner) {
  constexpr Int ShortestRow = 16, FewestPoints = 512;
  bool HasFirst = true, HasLast = true;
  for (int Axis = 0; Axis < Inner; ++Axis) {
    HasFirst &= Points.lo[Axis] == Whole.lo[Axis];
    HasLast &= Points.hi[Axis] == Whole.hi[Axis];
  }
  return !HasFirst && !HasLast && extentOf(Points, Inner) >= ShortestRow &&
         pointsIn(Points) >= FewestPoints;
}

void runUpdate(const Instance &Inst, const stencilc_block &Block, int Stage,
               const stencilc_work &Work, const Box &Whole) {
  const stencilc_variant &Variant = *Inst.update(Stage);
  const std::atomic_ref MayOverrun(Inst.MayOverrun);
  if (!Variant.overrunning || !MayOverrun.load(std::memory_order_relaxed) ||
      !suitsOverrun(Work.box, Whole, Inst.Region->axes - 1))
    return runKernel(Inst, Block, Variant, Work);
  const int Before = visibleFlags();
  Variant.overrunning(&Block, &Work);
  const int After = visibleFlags();
  if (After == Before)
    return;
  std::feclearexcept(After & ~Before);
  runKernel(Inst, Block, Variant, Work);
  // What lies beyond the rows would raise it in most other boxes too.
  if (visibleFlags() != After)
    MayOverrun.store(false, std::memory_order_relaxed);
}

} // namespace stencilc::runtime
