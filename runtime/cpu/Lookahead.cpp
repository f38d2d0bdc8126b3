#include "cpu/Lookahead.h"

#include "core/Storage.h"

#include <cstring>
#include <memory>
#include <utility>

namespace stencilc::runtime {
namespace {

/// Private copies of some layers along axis 0 of every written buffer, at the
/// same strides and coordinates.
class PrivateLayers {
public:
  explicit PrivateLayers(const Instance &Inst)
      : Inst(Inst), Arrays(Inst.Arrays) {}

  /// False if a written buffer is not made of such layers, or lacks some.
  bool copy(Int Lo, Int Hi) {
    const int Count = Inst.Region->buffer_count;
    for (int Buffer = 0; Buffer < Count; ++Buffer) {
      const stencilc_buffer &B = Inst.Region->buffers[Buffer];
      const stencilc_array &A = Inst.Arrays[Buffer];
      Box Part = Inst.Footprints[Buffer];
      clip(Part, 0, Lo, Hi);
      if (!B.written || isEmpty(Inst.Footprints[Buffer]))
        continue;
      if (B.by_step || B.list_stages || B.table_axes > 1 || A.stride[0] <= 0 ||
          A.stride[1] < 0 || A.stride[2] < 0)
        return false;
      if (!isEmpty(Part))
        Arrays[Buffer].origin =
            B.table_axes ? copyRows(B, A, Part)
                         : copyRange(A.origin, A, B.element_size, Part);
    }
    for (int Entry = Count; Entry < std::ssize(Arrays); ++Entry)
      Arrays[Entry] = Arrays[(Entry / Count - 1) * Count +
                             successorOf(*Inst.Region, Entry % Count)];
    return Exists;
  }

  const stencilc_array *arrays() const { return Arrays.data(); }

private:
  /// An origin at which bytes [Begin, End) are new memory, aligned as at
  /// `Like`.
  char *allocate(const char *Like, Int Begin, Int End) {
    constexpr uintptr_t Line = 64;
    Memory.push_back(
        std::make_unique_for_overwrite<char[]>(End - Begin + Line));
    const auto Start = reinterpret_cast<uintptr_t>(Memory.back().get()) - Begin;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it lies outside the memory.
    return reinterpret_cast<char *>(
        Start + (reinterpret_cast<uintptr_t>(Like) - Start) % Line);
  }

  char *copyRange(const char *Origin, const stencilc_array &A, int ElementSize,
                  const Box &Part) {
    Int Begin = 0, End = ElementSize;
    for (int Axis = 0; Axis < MaxAxes; ++Axis) {
      Begin += Part.lo[Axis] * A.stride[Axis];
      End += (Part.hi[Axis] - 1) * A.stride[Axis];
    }
    char *Copy = allocate(Origin, Begin, End);
    Exists =
        Exists && isReadable(Origin + Begin) && isReadable(Origin + End - 1);
    if (Exists)
      std::memcpy(Copy + Begin, Origin + Begin, End - Begin);
    return Copy;
  }

  char *copyRows(const stencilc_buffer &B, stencilc_array A, const Box &Part) {
    const Int Entry = std::exchange(A.stride[0], 0);
    char *Table = allocate(A.origin, Part.lo[0] * Entry, Part.hi[0] * Entry);
    for (Int Row = Part.lo[0]; Row < Part.hi[0]; ++Row) {
      const char *From =
          *reinterpret_cast<stencilc_row *>(A.origin + Row * Entry);
      *reinterpret_cast<stencilc_row *>(Table + Row * Entry) =
          copyRange(From + A.row_offset, A, B.element_size, Part) -
          A.row_offset;
    }
    return Table;
  }

  const Instance &Inst;
  std::vector<stencilc_array> Arrays;
  std::vector<std::unique_ptr<char[]>> Memory;
  bool Exists = true;
};

Int followCone(const Instance &Inst, const Box &Around, Int First, Int Count) {
  const stencilc_region &Region = *Inst.Region;
  const tiling::Hyperplane &Forward = *Inst.Space.Hyperplanes.forward(0);
  const tiling::Hyperplane &Backward = *Inst.Space.Hyperplanes.backward(0);
  const auto [LeastUp, MostUp] =
      tiling::shiftRange(Forward, Region.stage_count);
  const auto [LeastDown, MostDown] =
      tiling::shiftRange(Backward, Region.stage_count);
  // The cone is where both hyperplanes are below their limits, so it needs
  // nothing from outside but the values that are there now. Its top covers
  // `Around`.
  Int Hi = Around.hi[0] + Forward.per_step * (Count - 1) + MostUp;
  Int Lo = Around.lo[0] - Backward.per_step * (Count - 1) - MostDown;
  const Int Radius = Inst.Radius[0];
  if (Region.tiling.least_period[0]) {
    Lo = std::max(Lo, Inst.Space.Periods.lo[0] + Radius - LeastDown);
    Hi = std::min(Hi, Inst.Space.Periods.hi[0] - Radius + LeastUp);
  }
  PrivateLayers Copy(Inst);
  if (!Copy.copy(Lo + LeastDown - Radius, Hi - LeastUp + Radius))
    return 0;
  stencilc_block Block = Inst.Block;
  Block.arrays = Copy.arrays();
  std::array<stencilc_value, STENCILC_MAX_REDUCTIONS> Reduced;
  for (Int Step = 0; Step < Count; ++Step) {
    Region.control.reset(&Block, First + Step, Reduced.data());
    for (int Stage = 0; Stage < Region.stage_count; ++Stage) {
      Box Part = Inst.Space.domainAt(Stage, First + Step);
      clip(Part, 0, Lo + tiling::offsetOf(Backward, Step, Stage),
           Hi - tiling::offsetOf(Forward, Step, Stage));
      const stencilc_variant *Reducing = Inst.Kernels.Stages[Stage].reducing();
      const stencilc_variant *Variant =
          Reducing ? Reducing : Inst.update(Stage);
      if (Variant && !isEmpty(Part))
        runKernel(Inst, Block, *Variant,
                  {First + Step, Part, 0, Reduced.data(), Inst.Scratch.of(0)});
    }
    if (Region.convergence.stops(&Block, First + Step, Reduced.data()))
      return Step;
  }
  return Count;
}

} // namespace

Int stepsThatGoOn(const Instance &Inst, const Box &Around, Int First,
                  Int Count) {
  if (Count <= 0 || isEmpty(Around) || !hyperplanesHold(Inst))
    return 0;
  try {
    return followCone(Inst, Around, First, Count);
  } catch (const std::bad_alloc &) {
    return 0;
  }
}

} // namespace stencilc::runtime
