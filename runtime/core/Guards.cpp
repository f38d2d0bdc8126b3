#include "core/Guards.h"

#include <cstdint>
#include <cstdlib>

namespace stencilc::runtime {
namespace {

/// Wide enough for any stride times any count.
__extension__ using Bytes = __int128;

struct Dimension {
  Int Stride = 0, Lo = 0, Hi = 1;
};

/// The elements at Base + sum(Stride * index): a whole buffer, or one row of a
/// table.
struct Lattice {
  Bytes Base = 0;
  int ElementSize = 0;
  bool Written = false;
  /// The axes, time, the list, and one to spare for joining two lattices.
  std::array<Dimension, MaxAxes + 3> Dimensions{};
  Bytes Begin = 0, End = 0;
};

/// Each stride must step over all that the smaller ones span.
bool hasDistinctElements(Lattice L) {
  std::ranges::sort(L.Dimensions, {},
                    [](const Dimension &D) { return std::abs(D.Stride); });
  Bytes Span = L.ElementSize;
  for (const Dimension &D : L.Dimensions) {
    if (D.Hi - D.Lo <= 1)
      continue;
    if (std::abs(D.Stride) < Span)
      return false;
    Span += static_cast<Bytes>(std::abs(D.Stride)) * (D.Hi - D.Lo - 1);
  }
  return true;
}

/// Two fields of an array of structs share a range of addresses but no element.
/// They do if they form one lattice, with their distance as a further stride.
bool interleave(Lattice A, const Lattice &B) {
  for (size_t Number = 0; Number + 1 < A.Dimensions.size(); ++Number) {
    Dimension &Joint = A.Dimensions[Number];
    const Dimension &Other = B.Dimensions[Number];
    if (Joint.Stride != Other.Stride)
      return false;
    Joint.Lo = std::min(Joint.Lo, Other.Lo);
    Joint.Hi = std::max(Joint.Hi, Other.Hi);
  }
  // The lower field must end before the upper begins, and the upper before the
  // next struct does.
  A.ElementSize = std::max(A.ElementSize, B.ElementSize);
  A.Dimensions.back() = {static_cast<Int>(B.Base - A.Base), 0, 2};
  return hasDistinctElements(A);
}

void addRows(Lattice L, int Axis, const stencilc_buffer &Buffer,
             std::vector<Lattice> &All) {
  if (Axis < Buffer.table_axes) {
    const Dimension Table = L.Dimensions[Axis];
    L.Dimensions[Axis] = {};
    const Bytes Start = L.Base;
    for (Int Row = Table.Lo; Row < Table.Hi; ++Row) {
      const auto Entry = static_cast<uintptr_t>(Start) + Row * Table.Stride;
      // NOLINTNEXTLINE(performance-no-int-to-ptr): addresses are compared here.
      const auto *Slot = reinterpret_cast<const stencilc_row *>(Entry);
      L.Base = reinterpret_cast<uintptr_t>(*Slot);
      addRows(L, Axis + 1, Buffer, All);
    }
    return;
  }
  L.Base += Buffer.row_offset;
  L.Begin = L.Base;
  L.End = L.Base + L.ElementSize;
  for (const Dimension &D : L.Dimensions) {
    const Bytes First = static_cast<Bytes>(D.Stride) * D.Lo;
    const Bytes Last = static_cast<Bytes>(D.Stride) * (D.Hi - 1);
    L.Begin += std::min(First, Last);
    L.End += std::max(First, Last);
  }
  All.push_back(L);
}

void addBuffer(const Run &R, int Number, Int Steps, std::vector<Lattice> &All) {
  const stencilc_buffer &Buffer = R.Region->buffers[Number];
  const stencilc_array &Array = R.Arrays[Number];
  const Box &Reach = R.Reach[Number];
  if (isEmpty(Reach))
    return;
  Lattice L{.Base = reinterpret_cast<uintptr_t>(Array.base),
            .ElementSize = Buffer.element_size,
            .Written = Buffer.written != 0};
  for (int Axis = 0; Axis < MaxAxes; ++Axis)
    L.Dimensions[Axis] = {Array.stride[Axis], Reach.lo[Axis], Reach.hi[Axis]};
  Int Items = 1;
  for (int Stage = 0; Stage < R.Region->stage_count; ++Stage)
    if (Buffer.list_stages >> Stage & 1)
      Items = std::max<Int>(Items, std::ssize(R.Points[Stage]));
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
    One.Base += static_cast<Bytes>(Level) * Levels.Stride;
    addRows(One, 0, Buffer, All);
  }
}

} // namespace

const char *checkStorage(const Run &R, Int Steps) {
  std::vector<Lattice> All;
  for (int Buffer = 0; Buffer < R.Region->buffer_count; ++Buffer)
    addBuffer(R, Buffer, Steps, All);
  for (int Number = 0; Number < R.Region->held_count; ++Number) {
    const stencilc_held Scalar = R.Region->held(&R.Block, Number);
    addRows({.Base = reinterpret_cast<uintptr_t>(Scalar.address),
             .ElementSize = static_cast<int>(Scalar.bytes),
             .Written = Scalar.written != 0},
            0, {}, All);
  }
  std::ranges::sort(All, {}, &Lattice::Begin);
  for (auto A = All.begin(); A != All.end(); ++A) {
    if (A->Written && !hasDistinctElements(*A))
      return "index-leaves-row";
    for (auto B = A + 1; B != All.end() && B->Begin < A->End; ++B)
      if ((A->Written || B->Written) && !interleave(*A, *B))
        return "overlap";
  }
  return nullptr;
}

} // namespace stencilc::runtime
