// The elements that one message carries, and their packing. MPI's datatypes
// would pack on one thread, so any stretch of a parcel can be packed by itself.
#ifndef STENCILC_RUNTIME_MPI_PARCEL_H
#define STENCILC_RUNTIME_MPI_PARCEL_H

#include "mpi/Job.h"
#include "mpi/Wire.h"

#include <memory>
#include <span>

namespace stencilc::runtime::mpi {

class Parcel {
public:
  /// The bytes that a thread packs at a time.
  static constexpr Int Stretch = 256 << 10;

  /// Adds the elements of a storage that lie in or go with some rows.
  void add(const Job &J, int Number, const Box &Among, Range Rows,
           Range Levels);
  /// Adds what some steps may have stored in some rows.
  void addWritten(const Job &J, Range Rows, Range Steps = Everything);
  /// Adds all that the points in some rows touch of a storage, and those rows
  /// themselves if it is written.
  void addNeeded(const Job &J, int Number, const RowSet &Rows);

  Int bytes() const { return Parts.empty() ? 0 : Parts.back().End; }

  /// Divides the bytes so that each large part stands alone.
  std::vector<Range> segments() const;
  /// Where some bytes lie in memory, if they are consecutive there; or null.
  char *placeOf(Range Bytes) const;

  /// `Packed` holds the given bytes of the parcel, and no others.
  void pack(Range Bytes, char *Packed) const;
  void unpack(Range Bytes, const char *Packed) const;

private:
  struct Part {
    const Storage *Of;
    Box Where;
    Range Levels, Items;
    Int End; ///< The bytes of this part and those before it.
  };
  void add(const Storage &S, const Box &Where, Range Levels, Range Items);
  template <typename Function> void visit(Range Bytes, Function Copy) const;

  std::vector<Part> Parts;
};

struct Transfer {
  int Peer = 0;
  Tag Kind = Halo;
  bool Sends = false;
  Parcel Contents{};
};

/// A transfer as one message. Segments that are consecutive in memory go
/// straight from or to there, and the others through a buffer.
class Shipment {
public:
  /// For some of the bytes. The buffer stays from one use to the next.
  void prepare(Transfer Next, Range Bytes = Everything);

  Int bytes() const { return Total; }
  bool sends() const { return What.Sends; }

  /// The stretches to pack before it is posted, or to unpack once it is done.
  Int stretches() const { return std::ssize(Staged); }
  void copy(Int Stretch) const;

  void post(MPI_Comm Ranks, Pending &Moving) const;

private:
  struct Segment {
    Range Bytes;
    char *Place;
  };
  Transfer What;
  Int Total = 0, Room = 0;
  std::vector<Segment> Segments, Staged;
  std::unique_ptr<char[]> Buffer;
};

/// Moves parcels while the rank does nothing else.
class Courier {
public:
  Courier(const stencilc_region &Region, MPI_Comm Ranks, int Threads)
      : Region(Region), Ranks(Ranks), Threads(Threads) {}

  /// All at once, as halos. Empty parcels are left out.
  void trade(const std::vector<Transfer> &All, Tally &Spent);
  /// A slab, in pieces, so that no copy of all of it is needed.
  void stream(const Transfer &One, Tally &Spent);
  /// A hash of the contents.
  size_t fingerprint(const Parcel &Of);

private:
  void move(std::span<const Shipment> All);

  const stencilc_region &Region;
  MPI_Comm Ranks;
  int Threads;
  std::vector<Shipment> Shipments;
};

} // namespace stencilc::runtime::mpi

#endif
