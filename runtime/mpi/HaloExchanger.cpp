#include "mpi/HaloExchanger.h"

#include "core/Team.h"

#include <atomic>
#include <string_view>
#include <utility>

namespace stencilc::runtime::mpi {

void Message::prepare(Transfer Next, Range Bytes) {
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
  if (Needed > Capacity) {
    Buffer.reset();
    Buffer = std::make_unique_for_overwrite<char[]>(Capacity = Needed);
  }
  char *Free = Buffer.get();
  for (auto &[Part, Place] : Segments) {
    if (Place)
      continue;
    Place = std::exchange(Free, Free + Part.size());
    for (Int Lo = Part.Lo; Lo < Part.Hi; Lo += PackDescriptor::BlockBytes)
      Staged.push_back({Range{Lo, Lo + PackDescriptor::BlockBytes} & Part,
                        Place + (Lo - Part.Lo)});
  }
}

void Message::copy(Int Block) const {
  const auto [Bytes, Place] = Staged[Block];
  What.Sends ? What.Contents.pack(Bytes, Place)
             : What.Contents.unpack(Bytes, Place);
}

void Message::post(MPI_Comm Ranks, RequestSet &InFlight) const {
  for (const auto &[Bytes, Place] : Segments)
    What.Sends
        ? InFlight.send(Ranks, What.Peer, What.Kind, Place, Bytes.size())
        : InFlight.receive(Ranks, What.Peer, What.Kind, Place, Bytes.size());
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

void HaloExchanger::transmit(std::span<const Message> All) {
  auto Copy = [&](const Message &One) {
    forEach(Region, Threads, One.blockCount(),
            [&](Int Block) { One.copy(Block); });
  };
  RequestSet InFlight;
  for (const Message &One : All) {
    if (One.sends())
      Copy(One);
    One.post(Ranks, InFlight);
  }
  InFlight.wait();
  for (const Message &One : All)
    if (!One.sends())
      Copy(One);
}

void HaloExchanger::exchange(const std::vector<Transfer> &All,
                             Statistics &Stats) {
  const Stopwatch Timing(Stats.Communicating, Threads);
  Buffers.resize(std::max(Buffers.size(), All.size()));
  for (size_t Number = 0; Number < All.size(); ++Number) {
    Buffers[Number].prepare(All[Number]);
    if (All[Number].Sends && Buffers[Number].bytes())
      Stats.count(Buffers[Number].bytes());
  }
  transmit(std::span(Buffers).first(All.size()));
}

void HaloExchanger::stream(const Transfer &One, Statistics &Stats) {
  constexpr Int PartBytes = 16 * PackDescriptor::BlockBytes;
  const Stopwatch Timing(Stats.Communicating, Threads);
  Buffers.resize(std::max<size_t>(Buffers.size(), 1));
  for (Int Lo = 0; Lo < One.Contents.bytes(); Lo += PartBytes) {
    Buffers[0].prepare(One, {Lo, Lo + PartBytes});
    transmit(std::span(Buffers).first(1));
  }
}

size_t HaloExchanger::fingerprint(const PackDescriptor &Contents) {
  std::vector<size_t> Hashes(
      ceilDiv(Contents.bytes(), PackDescriptor::BlockBytes));
  const std::hash<std::string_view> Hash;
  forEach(Region, Threads, Hashes.size(), [&](Int Number) {
    const Range Part = (Range{0, PackDescriptor::BlockBytes} +
                        Number * PackDescriptor::BlockBytes) &
                       Range{0, Contents.bytes()};
    const auto Packed = std::make_unique_for_overwrite<char[]>(Part.size());
    Contents.pack(Part, Packed.get());
    Hashes[Number] = Hash({Packed.get(), static_cast<size_t>(Part.size())});
  });
  return Hash({reinterpret_cast<const char *>(Hashes.data()),
               Hashes.size() * sizeof(size_t)});
}

} // namespace stencilc::runtime::mpi
