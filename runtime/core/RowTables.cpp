#include "core/RowTables.h"

#include "core/Storage.h"

#include <cstring>

namespace stencilc::runtime {

static const char *pointerTo(uintptr_t Address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): addresses are compared here.
  return reinterpret_cast<const char *>(Address);
}

static uintptr_t entryAt(uintptr_t Address) {
  uintptr_t Value = 0;
  std::memcpy(&Value, pointerTo(Address), sizeof Value);
  return Value;
}

Progression progressionAt(uintptr_t Entry, Int Stride, Int Most) {
  Progression Run = {entryAt(Entry), 0, 1};
  if (Most > 1)
    Run.Step = entryAt(Entry + Stride) - Run.First;
  while (Run.Count < Most && entryAt(Entry + Run.Count * Stride) ==
                                 Run.First + Run.Count * Run.Step)
    ++Run.Count;
  return Run;
}

/// Whether the entries from this address on are those of the progression.
static bool holdsProgression(uintptr_t Entry, Int Stride,
                             const Progression &Run) {
  using Pair = uintptr_t __attribute__((vector_size(2 * sizeof(uintptr_t))));
  constexpr Int Width = sizeof(uintptr_t);
  Int Done = 0;
  Pair Differs = {};
  if (Stride == Width) {
    Pair Low = {Run.First, Run.First + Run.Step}, High = Low + 2 * Run.Step;
    for (; Done + 4 <= Run.Count; Done += 4) {
      Pair Seen[2];
      std::memcpy(Seen, pointerTo(Entry + Done * Width), sizeof Seen);
      Differs |= (Seen[0] ^ Low) | (Seen[1] ^ High);
      Low += 4 * Run.Step;
      High += 4 * Run.Step;
    }
  }
  uintptr_t Rest = 0;
  for (; Done < Run.Count; ++Done)
    Rest |= entryAt(Entry + Done * Stride) ^ (Run.First + Done * Run.Step);
  return !(Differs[0] | Differs[1] | Rest);
}

/// Boxes of a buffer's elements that step 0 accesses in any case.
static std::vector<Box> surelyAccessed(const Instance &Inst, int Buffer) {
  std::vector<Box> All;
  for (const stencilc_access &A : Inst.accesses()) {
    Box Elements = Inst.Space.Domains[A.stage];
    if (A.buffer != Buffer || !A.unconditional || isEmpty(Elements))
      continue;
    for (int Axis = 0; Axis < Inst.Region->axes; ++Axis)
      setRange(Elements, Axis,
               imageOf(Inst.resolve(A.at[Axis]), rangeOf(Elements, Axis)));
    All.push_back(Elements);
  }
  return All;
}

/// The entries of a table that exist because they lie between two that are
/// read. The axes of `Rows` before `Axis` say which table it is.
static Range entriesThatExist(std::span<const Box> Accessed, int Axis,
                              const Box &Rows) {
  Range Hull;
  for (const Box &Elements : Accessed) {
    bool Reaches = true;
    for (int Outer = 0; Outer < Axis; ++Outer)
      Reaches &= rangeOf(Elements, Outer).holds(Rows.lo[Outer]);
    if (Reaches)
      Hull = hullOf(Hull, rangeOf(Elements, Axis));
  }
  return Hull;
}

void RowTables::add(const Instance &Inst, int Buffer,
                    std::span<const Box> Accessed, uintptr_t Origin, int Axis,
                    Box Rows) {
  const Int Stride = Inst.Arrays[Buffer].stride[Axis];
  const Range Entries = rangeOf(Rows, Axis);
  const auto AddressOf = [&](Int Row) { return Origin + Row * Stride; };
  for (Int Row = Entries.Lo; Row < Entries.Hi; Row += Contents.back().Count)
    Contents.push_back(progressionAt(AddressOf(Row), Stride, Entries.Hi - Row));

  const Range Known = entriesThatExist(Accessed, Axis, Rows);
  const auto SharePage = [&](Int A, Int B) {
    return AddressOf(A) / LeastPage == AddressOf(B) / LeastPage;
  };
  Tables.push_back({AddressOf(Entries.Lo), Stride, Entries.size(),
                    Contents.size(),
                    !Known.empty() && SharePage(Entries.Lo, Known.Lo) &&
                        SharePage(Entries.Hi - 1, Known.Hi - 1)});
  if (Axis + 1 < Inst.buffers()[Buffer].table_axes)
    for (Int Row = Entries.Lo; Row < Entries.Hi; ++Row) {
      setRange(Rows, Axis, {Row, Row + 1});
      add(Inst, Buffer, Accessed, entryAt(AddressOf(Row)), Axis + 1, Rows);
    }
}

void RowTables::record(const Instance &Inst) {
  Tables.clear();
  Contents.clear();
  for (int Buffer = 0; Buffer < Inst.Region->buffer_count; ++Buffer)
    if (Inst.buffers()[Buffer].table_axes && !isEmpty(Inst.Footprints[Buffer]))
      add(Inst, Buffer, surelyAccessed(Inst, Buffer),
          reinterpret_cast<uintptr_t>(Inst.Arrays[Buffer].origin), 0,
          Inst.Footprints[Buffer]);
}

bool RowTables::areUnchanged() const {
  // The tables lie between the rows, where no hardware prefetcher finds them.
  constexpr size_t TablesAhead = 3;
  constexpr Int EntriesInLine = 8, MostPrefetched = 256;
  PageProbe Pages;
  size_t Place = 0;
  for (size_t Number = 0; Number < Tables.size(); ++Number) {
    if (Number + TablesAhead < Tables.size()) {
      const Table &Later = Tables[Number + TablesAhead];
      for (Int Row = 0; Row < std::min(Later.Count, MostPrefetched);
           Row += EntriesInLine)
        __builtin_prefetch(pointerTo(Later.Begin + Row * Later.Stride));
    }
    const Table &Own = Tables[Number];
    if (!Own.SurelyExists &&
        !Pages.hasEntries(Own.Begin, Own.Stride, Own.Count))
      return false;
    for (uintptr_t Entry = Own.Begin; Place < Own.EndOfContents; ++Place) {
      if (!holdsProgression(Entry, Own.Stride, Contents[Place]))
        return false;
      Entry += Contents[Place].Count * Own.Stride;
    }
  }
  return true;
}

} // namespace stencilc::runtime
