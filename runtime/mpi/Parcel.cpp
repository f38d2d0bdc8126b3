#include "mpi/Parcel.h"

#include "core/Team.h"

#include <string_view>
#include <utility>

namespace stencilc::runtime::mpi {

void Parcel::add(const Storage &S, const Box &Where, Range Levels,
                 Range Items) {
  Int Bytes = isEmpty(Where) ? 0 : S.ElementSize * Levels.size() * Items.size();
  for (int Axis = 0; Axis < MaxAxes; ++Axis)
    Bytes *= extentOf(Where, Axis);
  if (Bytes > 0)
    Parts.push_back({&S, Where, Levels, Items, bytes() + Bytes});
}

void Parcel::add(const Job &J, int Number, const Box &Among, Range Rows,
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

void Parcel::addWritten(const Job &J, Range Rows, Range Steps) {
  for (int Number = 0; Number < std::ssize(J.Storages); ++Number)
    if (const Storage &S = J.Storages[Number]; S.isWritten() && S.Within < 0)
      add(J, Number, S.Written, Rows, S.levelsIn(Steps));
}

void Parcel::addNeeded(const Job &J, int Number, const RowSet &Rows) {
  const Storage &S = J.Storages[Number];
  if (S.Within >= 0)
    return;
  if (!S.HasRows && !S.isWritten())
    return add(S, S.Reach, S.Levels, {0, S.Items});
  RowSet Needed = S.isWritten() ? Rows : RowSet();
  for (const Access &A : J.Accesses)
    for (const std::vector<int> &Phase : J.Phases)
      if (J.carrierOf(Phase[A.Buffer]) == Number)
        for (const Range Points : Rows)
          Needed.add(A.At[J.Axis], Points & rangeOf(J.Hulls[A.Stage], J.Axis));
  for (const Range Each : Needed)
    add(J, Number, S.Reach, Each, S.Levels);
}

/// Calls `Copy(Address, Offset, Count)` for runs of bytes in memory, where
/// `Offset` counts from the start of `Bytes`.
template <typename Function>
void Parcel::visit(Range Bytes, Function Copy) const {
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

void Parcel::pack(Range Bytes, char *Packed) const {
  visit(Bytes, [&](const char *Address, Int Offset, Int Count) {
    std::memcpy(Packed + Offset, Address, Count);
  });
}

void Parcel::unpack(Range Bytes, const char *Packed) const {
  visit(Bytes, [&](char *Address, Int Offset, Int Count) {
    std::memcpy(Address, Packed + Offset, Count);
  });
}

std::vector<Range> Parcel::segments() const {
  std::vector<Range> All;
  bool Joins = false;
  for (const Part &Each : Parts) {
    const Int Start = All.empty() ? 0 : All.back().Hi;
    const bool Small = Each.End - Start < Stretch;
    if (std::exchange(Joins, Small) && Small)
      All.back().Hi = Each.End;
    else
      All.push_back({Start, Each.End});
  }
  return All;
}

char *Parcel::placeOf(Range Bytes) const {
  const auto Found = std::ranges::upper_bound(Parts, Bytes.Lo, {}, &Part::End);
  const Storage &S = *Found->Of;
  if (Bytes.Hi > Found->End || S.TableAxes || Found->Levels.size() > 1 ||
      Found->Items.size() > 1)
    return nullptr;
  Int Span = S.ElementSize;
  for (int Axis = MaxAxes - 1; Axis >= 0; --Axis) {
    if (extentOf(Found->Where, Axis) > 1 && S.Array.stride[Axis] != Span)
      return nullptr;
    Span *= extentOf(Found->Where, Axis);
  }
  return S.addressOf(Found->Levels.Lo, Found->Items.Lo, Found->Where.lo) +
         (Bytes.Lo - (Found->End - Span));
}

void Shipment::prepare(Transfer Next, Range Bytes) {
  What = std::move(Next);
  Segments.clear();
  Staged.clear();
  Int Needed = Total = 0;
  for (const Range Whole : What.Contents.segments())
    if (const Range Part = Whole & Bytes; !Part.empty()) {
      Segments.push_back({Part, What.Contents.placeOf(Part)});
      Needed += Segments.back().Place ? 0 : Part.size();
      Total += Part.size();
    }
  if (Needed > Room) {
    Buffer.reset();
    Buffer = std::make_unique_for_overwrite<char[]>(Room = Needed);
  }
  char *Free = Buffer.get();
  for (auto &[Part, Place] : Segments) {
    if (Place)
      continue;
    Place = std::exchange(Free, Free + Part.size());
    for (Int Lo = Part.Lo; Lo < Part.Hi; Lo += Parcel::Stretch)
      Staged.push_back(
          {Range{Lo, Lo + Parcel::Stretch} & Part, Place + (Lo - Part.Lo)});
  }
}

void Shipment::copy(Int Stretch) const {
  const auto [Bytes, Place] = Staged[Stretch];
  What.Sends ? What.Contents.pack(Bytes, Place)
             : What.Contents.unpack(Bytes, Place);
}

void Shipment::post(MPI_Comm Ranks, Pending &Moving) const {
  for (const auto &[Bytes, Place] : Segments)
    What.Sends
        ? Moving.send(Ranks, What.Peer, What.Kind, Place, Bytes.size())
        : Moving.receive(Ranks, What.Peer, What.Kind, Place, Bytes.size());
}

/// Calls `Work` for each number below `Count`, on threads.
template <typename Function>
static void forEach(const stencilc_region &Region, int Threads, Int Count,
                    Function Work) {
  std::atomic<Int> Next = 0;
  onTeam(Region, std::min<Int>(Threads, Count), [&](int) {
    for (Int Number = Next++; Number < Count; Number = Next++)
      Work(Number);
  });
}

void Courier::move(std::span<const Shipment> All) {
  auto Copy = [&](const Shipment &One) {
    forEach(Region, Threads, One.stretches(),
            [&](Int Stretch) { One.copy(Stretch); });
  };
  Pending Moving;
  for (const Shipment &One : All) {
    if (One.sends())
      Copy(One);
    One.post(Ranks, Moving);
  }
  Moving.wait();
  for (const Shipment &One : All)
    if (!One.sends())
      Copy(One);
}

void Courier::trade(const std::vector<Transfer> &All, Tally &Spent) {
  const Stopwatch Timing(Spent.Communicating, Threads);
  Shipments.resize(std::max(Shipments.size(), All.size()));
  for (size_t Number = 0; Number < All.size(); ++Number) {
    Shipments[Number].prepare(All[Number]);
    if (All[Number].Sends && Shipments[Number].bytes())
      Spent.count(Shipments[Number].bytes());
  }
  move(std::span(Shipments).first(All.size()));
}

void Courier::stream(const Transfer &One, Tally &Spent) {
  constexpr Int Piece = 16 * Parcel::Stretch;
  const Stopwatch Timing(Spent.Communicating, Threads);
  Shipments.resize(std::max<size_t>(Shipments.size(), 1));
  for (Int Lo = 0; Lo < One.Contents.bytes(); Lo += Piece) {
    Shipments[0].prepare(One, {Lo, Lo + Piece});
    move(std::span(Shipments).first(1));
  }
}

size_t Courier::fingerprint(const Parcel &Of) {
  std::vector<size_t> Hashes(ceilDiv(Of.bytes(), Parcel::Stretch));
  const std::hash<std::string_view> Hash;
  forEach(Region, Threads, Hashes.size(), [&](Int Number) {
    const Range Part = (Range{0, Parcel::Stretch} + Number * Parcel::Stretch) &
                       Range{0, Of.bytes()};
    const auto Packed = std::make_unique_for_overwrite<char[]>(Part.size());
    Of.pack(Part, Packed.get());
    Hashes[Number] = Hash({Packed.get(), static_cast<size_t>(Part.size())});
  });
  return Hash({reinterpret_cast<const char *>(Hashes.data()),
               Hashes.size() * sizeof(size_t)});
}

} // namespace stencilc::runtime::mpi
