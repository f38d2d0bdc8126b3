#include "core/WorkArrays.h"

#include "core/Instance.h"
#include "core/Storage.h"
#include "stencilc/work_array.h"

#include <algorithm>
#include <functional>
#include <map>
#include <new>
#include <sys/mman.h>
#include <utility>

namespace stencilc::runtime {

void WorkMemory::reserve(size_t Bytes) {
  if (Bytes <= Size)
    return;
  Block.reset();
  Size = 0;
  void *Mapped = mmap(nullptr, Bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (Mapped == MAP_FAILED)
    throw std::bad_alloc();
  madvise(Mapped, Bytes, MADV_HUGEPAGE);
  Block.reset(static_cast<char *>(Mapped),
              [Bytes](char *Start) { munmap(Start, Bytes); });
  Size = Bytes;
}

/// For each work array, the first address and the end of what a step touches.
static std::map<int, std::pair<WideInt, WideInt>>
spansOf(Instance &Inst, const std::vector<int> &Numbers) {
  // The storage checks may rely on the footprints that they last found.
  std::vector<Box> Footprints = std::exchange(Inst.Footprints, {});
  const Box Hull = Inst.Space.Hull;
  bindFootprints(Inst, 1);
  std::map<int, std::pair<WideInt, WideInt>> Spans;
  for (int Buffer = 0; Buffer < Inst.Region->buffer_count; ++Buffer) {
    const int Array = Numbers[Buffer];
    std::vector<Lattice> Parts;
    if (Array)
      addBuffer(Inst, Buffer, 1, Parts);
    for (const Lattice &Part : Parts) {
      auto &[Begin, End] =
          Spans.try_emplace(Array, Part.Begin, Part.End).first->second;
      Begin = std::min(Begin, Part.Begin);
      End = std::max(End, Part.End);
    }
  }
  Inst.Footprints = std::move(Footprints);
  Inst.Space.Hull = Hull;
  return Spans;
}

void WorkMemory::place(Instance &Inst) {
  constexpr WideInt CacheLine = 64, Largest = WideInt(1) << 46;
  Numbers.resize(Inst.Region->buffer_count);
  for (size_t Buffer = 0; Buffer < Numbers.size(); ++Buffer)
    Numbers[Buffer] = stencilc_work_array_at(
        reinterpret_cast<intptr_t>(Inst.Arrays[Buffer].origin));
  if (std::ranges::none_of(Numbers, std::identity()))
    return;
  std::map<int, WideInt> Moves;
  WideInt Bytes = 0;
  for (const auto &[Array, Span] : spansOf(Inst, Numbers)) {
    const WideInt Begin = Span.first & -CacheLine;
    Moves[Array] = Bytes - Begin;
    Bytes += (Span.second - Begin + CacheLine - 1) & -CacheLine;
  }
  if (Bytes > Largest)
    throw std::bad_alloc();
  reserve(static_cast<size_t>(Bytes));
  for (size_t Entry = 0; Entry < Inst.Arrays.size(); ++Entry)
    if (const int Array = Numbers[Entry % Numbers.size()]) {
      char *&Origin = Inst.Arrays[Entry].origin;
      Origin =
          Block.get() +
          static_cast<Int>(reinterpret_cast<uintptr_t>(Origin) + Moves[Array]);
    }
}

} // namespace stencilc::runtime
