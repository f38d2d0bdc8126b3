#include "core/Storage.h"

#include <cerrno>
#include <cstdint>
#include <sys/syscall.h>
#include <unistd.h>

// Null unless the program is built with AddressSanitizer.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::weak]] void *__asan_region_is_poisoned(void *, size_t);

namespace stencilc::runtime {

bool isReadable(uintptr_t Address) {
  constexpr uintptr_t SetBytes = 8;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): addresses are examined here.
  void *const Byte = reinterpret_cast<void *>(Address);
  if (Address < SetBytes ||
      (__asan_region_is_poisoned && __asan_region_is_poisoned(Byte, 1)))
    return false;
  // This request is invalid and changes nothing. But the kernel reads the
  // signal set at the address before it rejects it, and reports a fault as
  // EFAULT.
  return !syscall(SYS_rt_sigprocmask, -1, Address & -SetBytes, nullptr,
                  SetBytes) ||
         errno != EFAULT;
}

/// Whether the entries of a table from `First` to `Last` are there to be read.
static bool hasEntries(uintptr_t First, uintptr_t Last) {
  constexpr uintptr_t LeastPage = 4096;
  for (uintptr_t At = First; At < Last; At = (At | (LeastPage - 1)) + 1)
    if (!isReadable(At))
      return false;
  return isReadable(Last);
}

static bool addRows(Lattice L, int Axis, const stencilc_buffer &Buffer,
                    std::vector<Lattice> &All) {
  if (Axis < Buffer.table_axes) {
    const Dimension Table = L.Dimensions[Axis];
    L.Dimensions[Axis] = {};
    const WideInt Start = L.Base;
    const auto EntryAt = [&](Int Row) -> uintptr_t {
      return static_cast<uintptr_t>(Start) + Row * Table.Stride;
    };
    const uintptr_t First = EntryAt(Table.Lo), Last = EntryAt(Table.Hi - 1);
    if (!hasEntries(std::min(First, Last), std::max(First, Last)))
      return false;
    addRows({.Base = Start,
             .ElementSize = sizeof(stencilc_row),
             .Dimensions = {Table},
             .IsTable = true},
            0, {}, All);
    for (Int Row = Table.Lo; Row < Table.Hi; ++Row) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): addresses are compared here.
      const auto *Slot = reinterpret_cast<const stencilc_row *>(EntryAt(Row));
      L.Base = reinterpret_cast<uintptr_t>(*Slot);
      if (!addRows(L, Axis + 1, Buffer, All))
        return false;
    }
    return true;
  }
  L.Base += Buffer.row_offset;
  L.Begin = L.Base;
  L.End = L.Base + L.ElementSize;
  for (const Dimension &D : L.Dimensions) {
    const WideInt First = static_cast<WideInt>(D.Stride) * D.Lo;
    const WideInt Last = static_cast<WideInt>(D.Stride) * (D.Hi - 1);
    L.Begin += std::min(First, Last);
    L.End += std::max(First, Last);
  }
  All.push_back(L);
  return true;
}

bool addBuffer(const Instance &Inst, int Number, Int Steps,
               std::vector<Lattice> &All) {
  const stencilc_buffer &Buffer = Inst.Region->buffers[Number];
  const stencilc_array &Array = Inst.Arrays[Number];
  const Box &Footprint = Inst.Footprints[Number];
  if (isEmpty(Footprint))
    return true;
  Lattice L{.Base = reinterpret_cast<uintptr_t>(Array.origin),
            .ElementSize = Buffer.element_size,
            .Written = Buffer.written != 0};
  for (int Axis = 0; Axis < MaxAxes; ++Axis)
    L.Dimensions[Axis] = {Array.stride[Axis], Footprint.lo[Axis],
                          Footprint.hi[Axis]};
  Int Items = 1;
  for (int Stage = 0; Stage < Inst.Region->stage_count; ++Stage)
    if (Buffer.list_stages >> Stage & 1)
      Items = std::max<Int>(Items, std::ssize(Inst.Points[Stage]));
  L.Dimensions[MaxAxes] = {Array.item_stride, 0, Items};
  if (!Buffer.by_step)
    return addRows(L, 0, Buffer, All);
  const Dimension Levels = {Array.step_stride, Buffer.step_lo,
                            Steps + Buffer.step_hi};
  if (!Buffer.table_axes) {
    L.Dimensions[MaxAxes + 1] = Levels;
    return addRows(L, 0, Buffer, All);
  }
  for (Int Level = Levels.Lo; Level < Levels.Hi; ++Level) {
    Lattice One = L;
    One.Base += static_cast<WideInt>(Level) * Levels.Stride;
    if (!addRows(One, 0, Buffer, All))
      return false;
  }
  return true;
}

void addScalar(const stencilc_scalar &Scalar, std::vector<Lattice> &All) {
  addRows({.Base = reinterpret_cast<uintptr_t>(Scalar.address),
           .ElementSize = static_cast<int>(Scalar.bytes),
           .Written = Scalar.written != 0},
          0, {}, All);
}

} // namespace stencilc::runtime
