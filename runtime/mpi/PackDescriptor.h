// The elements that one message carries, and their packing. MPI's datatypes
// would pack on one thread, whereas any range of these bytes can be packed by
// itself.
#ifndef STENCILC_RUNTIME_MPI_PACKDESCRIPTOR_H
#define STENCILC_RUNTIME_MPI_PACKDESCRIPTOR_H

#include "mpi/Job.h"

namespace stencilc::runtime::mpi {

class PackDescriptor {
public:
  /// The bytes that a thread packs at a time.
  static constexpr Int BlockBytes = 256 << 10;

  /// Adds the elements of a storage that lie in some rows, or belong to them.
  void add(const Job &J, int Number, const Box &Among, Range Rows,
           Range Levels);
  /// Adds what some steps may have stored in some rows.
  void addWritten(const Job &J, Range Rows, Range Steps = Everything);
  /// Adds all of a storage that the points in some rows access, and those rows
  /// themselves if it is written.
  void addNeeded(const Job &J, int Number, const RowSet &Rows);

  Int bytes() const { return Parts.empty() ? 0 : Parts.back().End; }

  /// Divides the bytes into segments: one for each large part, and one for each
  /// run of small parts.
  std::vector<Range> segments() const;
  /// Where some bytes lie in memory, if they are consecutive there; or null.
  char *placeOf(Range Bytes) const;

  /// `Packed` holds the given range of the bytes, and no others.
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
  template <typename Function>
  void forEachRun(Range Bytes, Function Copy) const;

  std::vector<Part> Parts;
};

} // namespace stencilc::runtime::mpi

#endif
