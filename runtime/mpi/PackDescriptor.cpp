#include "mpi/PackDescriptor.h"

#include <utility>

namespace stencilc::runtime::mpi {

void PackDescriptor::add(const Storage &S, const Box &Where, Range Levels,
                         Range Items) {
  Int Bytes = isEmpty(Where) ? 0 : S.ElementSize * Levels.size() * Items.size();
  for (int Axis = 0; Axis < MaxAxes; ++Axis)
    Bytes *= extentOf(Where, Axis);
  if (Bytes > 0)
    Parts.push_back({&S, Where, Levels, Items, bytes() + Bytes});
}

void PackDescriptor::add(const Job &J, int Number, const Box &Among, Range Rows,
                         Range Levels) {
  const Storage &S = J.Storages[Number];
  if (S.HasRows)
    return add(S, clipped(Among, J.Axis, Rows), Levels, {0, S.Items});
  if (S.ListStage < 0)
    return add(S, Among, Levels, {0, Rows.holds(S.Row)});
  for (const SparsePoint &Point : J.Points[S.ListStage])
    if (Rows.holds(Point.At[J.Axis]))
      add(S, Among, Levels, {Point.Item, Point.Item + 1});
}

void PackDescriptor::addWritten(const Job &J, Range Rows, Range Steps) {
  for (int Number = 0; Number < std::ssize(J.Storages); ++Number)
    if (const Storage &S = J.Storages[Number]; S.isWritten() && S.Within < 0)
      add(J, Number, S.Written, Rows, S.levelsIn(Steps));
}

void PackDescriptor::addNeeded(const Job &J, int Number, const RowSet &Rows) {
  const Storage &S = J.Storages[Number];
  if (S.Within >= 0)
    return;
  if (!S.HasRows && !S.isWritten())
    return add(S, S.Footprint, S.Levels, {0, S.Items});
  RowSet Needed = S.isWritten() ? Rows : RowSet();
  for (const Access &A : J.Accesses)
    for (const std::vector<int> &Phase : J.Rotation)
      if (J.containerOf(Phase[A.Buffer]) == Number)
        for (const Range Points : Rows)
          Needed.add(A.At[J.Axis], Points & rangeOf(J.Hulls[A.Stage], J.Axis));
  for (const Range Each : Needed)
    add(J, Number, S.Footprint, Each, S.Levels);
}

/// Calls `Copy(Address, Offset, Count)` for runs of bytes in memory, where
/// `Offset` counts from the start of `Bytes`.
template <typename Function>
void PackDescriptor::forEachRun(Range Bytes, Function Copy) const {
  auto Next = std::ranges::upper_bound(Parts, Bytes.Lo, {}, &Part::End);
  for (Int At = Bytes.Lo; At < Bytes.Hi; Next += At == Next->End) {
    const Storage &S = *Next->Of;
    int Inner = MaxAxes - 1;
    while (Inner > S.TableAxes && !S.Array.stride[Inner])
      --Inner;
    // Elements are in order of level, item and axes. Find the one at `At`.
    Int Rest = At - (Next == Parts.begin() ? 0 : Next[-1].End);
    auto Take = [&](Range Of) {
      const Int Value = Of.Lo + Rest % Of.size();
      Rest /= Of.size();
      return Value;
    };
    Int Byte = Take({0, S.ElementSize});
    std::array<Int, MaxAxes> X;
    for (int Axis = MaxAxes - 1; Axis >= 0; --Axis)
      X[Axis] = Take(rangeOf(Next->Where, Axis));
    const Int Item = Take(Next->Items), Level = Take(Next->Levels);

    char *Element = S.addressOf(Level, Item, X.data());
    const Int Stride = S.Array.stride[Inner];
    Int Count = Inner < S.TableAxes ? 1 : Next->Where.hi[Inner] - X[Inner];
    Int Size = S.ElementSize;
    if (Stride == Size)
      Size *= std::exchange(Count, 1);
    for (; Count > 0 && At < Bytes.Hi; --Count, Element += Stride, Byte = 0) {
      const Int Length = std::min(Size - Byte, Bytes.Hi - At);
      Copy(Element + Byte, At - Bytes.Lo, Length);
      At += Length;
    }
  }
}

void PackDescriptor::pack(Range Bytes, char *Packed) const {
  forEachRun(Bytes, [&](const char *Address, Int Offset, Int Count) {
    std::memcpy(Packed + Offset, Address, Count);
  });
}

void PackDescriptor::unpack(Range Bytes, const char *Packed) const {
  forEachRun(Bytes, [&](char *Address, Int Offset, Int Count) {
    std::memcpy(Address, Packed + Offset, Count);
  });
}

std::vector<Range> PackDescriptor::segments() const {
  std::vector<Range> All;
  bool Joins = false;
  for (const Part &Each : Parts) {
    const Int Start = All.empty() ? 0 : All.back().Hi;
    const bool Small = Each.End - Start < BlockBytes;
    if (std::exchange(Joins, Small) && Small)
      All.back().Hi = Each.End;
    else
      All.push_back({Start, Each.End});
  }
  return All;
}

char *PackDescriptor::placeOf(Range Bytes) const {
  const auto Holder = std::ranges::upper_bound(Parts, Bytes.Lo, {}, &Part::End);
  const Storage &S = *Holder->Of;
  if (Bytes.Hi > Holder->End || S.TableAxes || Holder->Levels.size() > 1 ||
      Holder->Items.size() > 1)
    return nullptr;
  Int Span = S.ElementSize;
  for (int Axis = MaxAxes - 1; Axis >= 0; --Axis) {
    if (extentOf(Holder->Where, Axis) > 1 && S.Array.stride[Axis] != Span)
      return nullptr;
    Span *= extentOf(Holder->Where, Axis);
  }
  return S.addressOf(Holder->Levels.Lo, Holder->Items.Lo, Holder->Where.lo) +
         (Bytes.Lo - (Holder->End - Span));
}

} // namespace stencilc::runtime::mpi
