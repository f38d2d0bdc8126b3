// Messages of array elements, and their exchange between ranks.
#ifndef STENCILC_RUNTIME_MPI_HALOEXCHANGER_H
#define STENCILC_RUNTIME_MPI_HALOEXCHANGER_H

#include "mpi/PackDescriptor.h"
#include "mpi/Transport.h"

#include <memory>
#include <span>

namespace stencilc::runtime::mpi {

struct Transfer {
  int Peer = 0;
  Tag Kind = Halo;
  bool Sends = false;
  PackDescriptor Contents{};
};

/// A transfer as one message. Segments that are contiguous in memory are sent
/// or received in place, and the others go through a buffer.
class Message {
public:
  /// Sets it up for a range of the transfer's bytes. The buffer is reused.
  void prepare(Transfer Next, Range Bytes = Everything);

  Int bytes() const { return Total; }
  bool sends() const { return What.Sends; }

  /// The blocks to pack before it is posted, or to unpack once it has arrived.
  Int blockCount() const { return std::ssize(Staged); }
  void copy(Int Block) const;

  void post(MPI_Comm Ranks, RequestSet &InFlight) const;

private:
  struct Segment {
    Range Bytes;
    char *Place;
  };
  Transfer What;
  Int Total = 0, Capacity = 0;
  std::vector<Segment> Segments, Staged;
  std::unique_ptr<char[]> Buffer;
};

/// Carries out transfers and waits for them, with all the rank's threads
/// packing.
class HaloExchanger {
public:
  HaloExchanger(const stencilc_region &Region, MPI_Comm Ranks, int Threads)
      : Region(Region), Ranks(Ranks), Threads(Threads) {}

  /// Runs all the transfers at once. Empty ones send no message.
  void exchange(const std::vector<Transfer> &All, Statistics &Stats);
  /// Runs a large transfer in parts, so that it needs no buffer of its whole
  /// size.
  void stream(const Transfer &One, Statistics &Stats);
  /// A hash of the contents.
  size_t fingerprint(const PackDescriptor &Contents);

private:
  void transmit(std::span<const Message> All);

  const stencilc_region &Region;
  MPI_Comm Ranks;
  int Threads;
  std::vector<Message> Buffers;
};

} // namespace stencilc::runtime::mpi

#endif
