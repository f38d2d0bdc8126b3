#include "core/Storage.h"

#include "core/RowTables.h"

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

bool PageProbe::hasPage(uintptr_t Address) {
  if (Address / LeastPage == LastPage && !__asan_region_is_poisoned)
    return true;
  if (!isReadable(Address))
    return false;
  LastPage = Address / LeastPage;
  return true;
}

bool PageProbe::hasEntries(uintptr_t First, Int Stride, Int Count) {
  uintptr_t Last = First + (Count - 1) * Stride;
  if (Last < First)
    std::swap(First, Last);
  for (uintptr_t At = First; At < Last; At = (At | (LeastPage - 1)) + 1)
    if (!hasPage(At))
      return false;
  return hasPage(Last);
}

static void addLattice(Lattice L, std::vector<Lattice> &All) {
  L.Begin = L.Base;
  L.End = L.Base + L.ElementSize;
  for (const Dimension &D : L.Dimensions) {
    const WideInt First = static_cast<WideInt>(D.Stride) * D.Lo;
    const WideInt Last = static_cast<WideInt>(D.Stride) * (D.Hi - 1);
    L.Begin += std::min(First, Last);
    L.End += std::max(First, Last);
  }
  All.push_back(L);
}

namespace {

/// Follows a buffer's tables down to its rows.
struct RowWalker {
  const stencilc_buffer &Buffer;
  Int RowOffset;
  Rows Kept;
  std::vector<Lattice> &All;
  PageProbe Pages{};

  bool addTable(WideInt Base, const Dimension &Entries);
  bool add(Lattice L, int Axis = 0);
  bool addEachLevel(const Lattice &L, const Dimension &Levels);
};

} // namespace

/// False if some of the entries cannot be read.
bool RowWalker::addTable(WideInt Base, const Dimension &Entries) {
  if (!Pages.hasEntries(static_cast<uintptr_t>(Base) +
                            Entries.Lo * Entries.Stride,
                        Entries.Stride, Entries.Hi - Entries.Lo))
    return false;
  addLattice({.Base = Base,
              .ElementSize = sizeof(stencilc_row),
              .Dimensions = {Entries},
              .IsTable = true},
             All);
  return true;
}

bool RowWalker::add(Lattice L, int Axis) {
  // Any two rows are a progression, however much lies between them.
  constexpr Int LeastJoined = 4;
  if (Axis >= Buffer.table_axes) {
    L.Base += RowOffset;
    addLattice(L, All);
    return true;
  }
  const Dimension Table = L.Dimensions[Axis];
  const auto Start = static_cast<uintptr_t>(L.Base);
  const auto EntryAt = [&](Int Row) { return Start + Row * Table.Stride; };
  if (!addTable(L.Base, Table))
    return false;
  const bool Joins = Kept == Rows::Joined && Axis + 1 == Buffer.table_axes;
  for (Int Row = Table.Lo; Row < Table.Hi;) {
    Progression Run =
        progressionAt(EntryAt(Row), Table.Stride, Joins ? Table.Hi - Row : 1);
    if (Run.Count < LeastJoined)
      Run = {Run.First, 0, 1};
    const auto Step = static_cast<intptr_t>(Run.Step);
    L.Dimensions[Axis] = {Step, Row, Row + Run.Count};
    L.Base = Run.First - static_cast<WideInt>(Step) * Row;
    if (Run.Count == 1)
      L.Dimensions[Axis] = {};
    if (!add(L, Axis + 1))
      return false;
    Row += Run.Count;
  }
  return true;
}

bool RowWalker::addEachLevel(const Lattice &L, const Dimension &Levels) {
  if (Buffer.step_table && !addTable(L.Base, Levels))
    return false;
  for (Int Level = Levels.Lo; Level < Levels.Hi; ++Level) {
    Lattice One = L;
    One.Base += static_cast<WideInt>(Level) * Levels.Stride;
    if (Buffer.step_table)
      One.Base = progressionAt(static_cast<uintptr_t>(One.Base), 0, 1).First;
    if (!add(One))
      return false;
  }
  return true;
}

bool addBuffer(const Instance &Inst, int Number, Int Steps,
               std::vector<Lattice> &All, Rows Kept) {
  const stencilc_buffer &Buffer = Inst.Region->buffers[Number];
  RowWalker Walker{Buffer, Inst.Arrays[Number].row_offset, Kept, All};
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
  for (int Stage = 0, List = 0;
       Buffer.list_stages && Stage < Inst.Region->stage_count; ++Stage)
    if (Inst.stages()[Stage].locate && Buffer.list_stages >> List++ & 1)
      Items = std::max<Int>(Items, std::ssize(Inst.Points[Stage]));
  L.Dimensions[MaxAxes] = {Array.item_stride, 0, Items};
  if (!Buffer.by_step)
    return Walker.add(L);
  const Dimension Levels = {Array.step_stride, Buffer.step_lo,
                            Steps + Buffer.step_hi};
  if (Buffer.table_axes || Buffer.step_table)
    return Walker.addEachLevel(L, Levels);
  L.Dimensions[MaxAxes + 1] = Levels;
  return Walker.add(L);
}

void addScalar(const stencilc_scalar &Scalar, std::vector<Lattice> &All) {
  addLattice({.Base = reinterpret_cast<uintptr_t>(Scalar.address),
              .ElementSize = static_cast<int>(Scalar.bytes),
              .Written = Scalar.written != 0},
             All);
}

} // namespace stencilc::runtime
