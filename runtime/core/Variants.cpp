#include "core/Variants.h"

#include <new>
#include <span>

namespace stencilc::runtime {

static const stencilc_variant *&slotFor(const stencilc_variant &Variant,
                                        StageKernels &Stage) {
  switch (Variant.reductions) {
  case STENCILC_ANY_ORDER:
    return Variant.is_tentative ? Stage.Tentative : Stage.AnyOrder;
  case STENCILC_SOURCE_ORDER:
    return Stage.SourceOrder;
  case STENCILC_NO_REDUCTIONS:
    break;
  }
  return Variant.keeps_divisions ? Stage.Dividing : Stage.Update;
}

KernelSelection selectKernels(const stencilc_region &Region) {
  KernelSelection Selected;
  Selected.Stages.resize(Region.stage_count);
  for (const stencilc_variant &Variant :
       std::span(Region.variants, Region.variant_count)) {
    if (Variant.stage_count > 1) {
      for (StageKernels &Stage :
           std::span(Selected.Stages)
               .subspan(Variant.first_stage, Variant.stage_count))
        Stage.Loop = Selected.Loops.size();
      Selected.Loops.push_back(&Variant);
      continue;
    }
    const stencilc_variant *&Slot =
        slotFor(Variant, Selected.Stages[Variant.first_stage]);
    if (Slot)
      continue;
    Slot = &Variant;
    Selected.MayDivide |= Variant.keeps_divisions != 0;
    Selected.ScratchBytes =
        std::max(Selected.ScratchBytes, Variant.scratch_bytes);
  }
  for (StageKernels &Stage : Selected.Stages)
    if (!Stage.Dividing)
      Stage.Dividing = Stage.Update;
  return Selected;
}

void ScratchMemory::reserve(Int Bytes, int Threads) {
  const Int Needed = ceilDiv(Bytes, sizeof(Line));
  if (Needed == 0 || (Needed <= LinesEach && Threads <= Blocks))
    return;
  if (Needed > Unbounded / Int{sizeof(Line)} / Threads)
    throw std::bad_alloc();
  Lines = std::make_unique_for_overwrite<Line[]>(Needed * Threads);
  LinesEach = Needed;
  Blocks = Threads;
}

} // namespace stencilc::runtime
