#include "core/StageFuser.h"

#include "core/Update.h"

#include <cstdint>

namespace stencilc::runtime {

static Box commonPart(Box A, const Box &B) {
  for (int Axis = 0; Axis < MaxAxes; ++Axis)
    clip(A, Axis, B.lo[Axis], B.hi[Axis]);
  return A;
}

/// The largest part of `Core` that lies on one side of the obstacle.
static Box beside(const Box &Core, const Box &Obstacle) {
  Box Largest{};
  for (int Axis = 0; Axis < MaxAxes; ++Axis)
    for (const Range Side : {Range{-Unbounded, Obstacle.lo[Axis]},
                             Range{Obstacle.hi[Axis], Unbounded}})
      if (const Box Part = clipped(Core, Axis, Side);
          pointsIn(Part) > pointsIn(Largest))
        Largest = Part;
  return Largest;
}

static Int lanesOf(const Instance &Inst, const stencilc_variant &Loop) {
  return Inst.Region->vector_bytes / Loop.cost.lane_bytes;
}

bool suitsFusion(const Instance &Inst, const stencilc_variant &Loop,
                 Int Columns) {
  constexpr Int FewestVectors = 12;
  return Columns >= FewestVectors * lanesOf(Inst, Loop);
}

std::optional<Int> alignedColumnOf(const Instance &Inst,
                                   const stencilc_variant &Loop) {
  const int Inner = Inst.Region->axes - 1;
  const Int Lanes = lanesOf(Inst, Loop);
  std::optional<Int> Column;
  for (const stencilc_access &A : Inst.accesses()) {
    if (const int Place = A.stage - Loop.first_stage;
        A.kind != STENCILC_STORE || !Range{0, Loop.stage_count}.holds(Place) ||
        !Loop.fused[Place].is_in_loop)
      continue;
    const stencilc_buffer &B = Inst.buffers()[A.buffer];
    const Int Bytes = Lanes * B.element_size;
    if (B.table_axes || B.step_table)
      return std::nullopt;
    for (size_t Entry = A.buffer; Entry < Inst.Arrays.size();
         Entry += Inst.Region->buffer_count) {
      const stencilc_array &Array = Inst.Arrays[Entry];
      const Int Own =
          (-reinterpret_cast<uintptr_t>(Array.origin) / B.element_size -
           A.at[Inner].offset) %
          Lanes;
      if (Column.value_or(Own) != Own || Array.step_stride % Bytes ||
          std::any_of(Array.stride, Array.stride + Inner,
                      [&](Int Stride) { return Stride % Bytes; }))
        return std::nullopt;
      Column = Own;
    }
  }
  return Column;
}

StageFuser::StageFuser(const Instance &Inst, const stencilc_block &Block,
                       int Thread, std::optional<Int> AlignedColumn)
    : Inst(Inst), Block(Block), Scratch(Inst.Scratch.of(Thread)) {
  for (const stencilc_variant *Each : Inst.Kernels.Loops) {
    const std::optional<Int> Column =
        AlignedColumn ? AlignedColumn : alignedColumnOf(Inst, *Each);
    // A fused loop inverts its divisions.
    Loops.push_back(
        Column && !Inst.Divides &&
                suitsFusion(Inst, *Each,
                            Inst.Space.extent(Inst.Region->axes - 1))
            ? Loop{Each, *Column}
            : Loop{});
  }
}

void StageFuser::add(Int Step, int Stage, const Box &Points) {
  const int Number = Inst.Kernels.Stages[Stage].Loop;
  if (Number < 0 || !Loops[Number].Variant) {
    finish();
    return runUpdate(Inst, Block, Stage, {Step, Points, 0, nullptr, Scratch},
                     Inst.Space.domainAt(Stage, Step));
  }
  const Loop &Own = Loops[Number];
  const int Place = Stage - Own.Variant->first_stage;
  if (&Own != Current || Step != HeldStep || Place < Count)
    finish();
  Current = &Own;
  HeldStep = Step;
  while (Count < Place)
    Held[Count++] = {};
  for (int Axis = 0; Axis < MaxAxes; ++Axis)
    setRange(Held[Place], Axis,
             rangeOf(Points, Axis) + Own.Variant->fused[Place].lag[Axis]);
  Count = Place + 1;
}

/// The aligned vectors that all the loop's sweeps have, without the points of
/// any edge or list that lies between them.
Box StageFuser::findCore() const {
  const stencilc_variant &Variant = *Current->Variant;
  if (Count < Variant.stage_count)
    return {};
  Box Core = Anywhere;
  for (int Place = 0; Place < Count; ++Place)
    if (Variant.fused[Place].is_in_loop)
      Core = commonPart(Core, Held[Place]);
  for (int Place = 0; Place < Count; ++Place)
    if (!Variant.fused[Place].is_in_loop &&
        !isEmpty(commonPart(Core, Held[Place])))
      Core = beside(Core, Held[Place]);
  const int Inner = Inst.Region->axes - 1;
  const Int InVector = lanesOf(Inst, Variant) - 1;
  Core.lo[Inner] += (Current->AlignedColumn - Core.lo[Inner]) & InVector;
  Core.hi[Inner] -= (Core.hi[Inner] - Current->AlignedColumn) & InVector;
  return suitsFusion(Inst, Variant, extentOf(Core, Inner)) ? Core : Box{};
}

void StageFuser::runPeeled(const Box &Part) const {
  const stencilc_variant &Variant = *Current->Variant;
  stencilc_work Work = {HeldStep, {}, 0, nullptr, Scratch};
  for (int Place = 0; Place < Count; ++Place) {
    bool HasPoints = true;
    for (int Axis = 0; Axis < MaxAxes && HasPoints; ++Axis) {
      const Range Own = rangeOf(Held[Place], Axis) & rangeOf(Part, Axis);
      setRange(Work.box, Axis, Own + -Variant.fused[Place].lag[Axis]);
      HasPoints = !Own.empty();
    }
    if (HasPoints)
      runKernel(Inst, Block, *Inst.update(Variant.first_stage + Place), Work);
  }
}

void StageFuser::runAround(const Box &Core) const {
  const int Axes = Inst.Region->axes;
  Box Part = Anywhere;
  for (int Axis = 0; Axis < Axes; ++Axis) {
    Part.hi[Axis] = Core.lo[Axis];
    runPeeled(Part);
    setRange(Part, Axis, rangeOf(Core, Axis));
  }
  const stencilc_work Work = {HeldStep, Core, 0, nullptr, Scratch};
  Current->Variant->kernel(&Block, &Work);
  for (int Axis = Axes - 1; Axis >= 0; --Axis) {
    setRange(Part, Axis, {Core.hi[Axis], Unbounded});
    runPeeled(Part);
    setRange(Part, Axis, Everything);
  }
}

void StageFuser::finish() {
  if (!Current)
    return;
  if (const Box Core = findCore(); isEmpty(Core))
    runPeeled(Anywhere);
  else
    runAround(Core);
  Current = nullptr;
  Count = 0;
}

std::vector<StageFuser> makeFusers(const Instance &Inst,
                                   const stencilc_block &Block, int Threads) {
  std::vector<StageFuser> All;
  All.reserve(Threads);
  All.emplace_back(Inst, Block, 0);
  for (int Thread = 1; Thread < Threads; ++Thread)
    All.emplace_back(All[0], Thread);
  return All;
}

} // namespace stencilc::runtime
