// A rank's slab in a program that uses MPI itself.
#ifndef STENCILC_RUNTIME_MPI_SLAB_H
#define STENCILC_RUNTIME_MPI_SLAB_H

#include "mpi/Cluster.h"
#include "mpi/Rows.h"
#include "stencilc/mpi.h"

namespace stencilc::runtime::mpi {

/// One message of an exchange, in rows from the start of the field.
struct HaloMessage {
  int Peer = 0;
  bool Sends = false;
  Range Rows;
};

/// Does the work of `stencilc_slab_exchange`, and counts its messages.
void exchangeHalos(const stencilc_slab *Slab, void *Field, Int RowBytes,
                   Statistics &Stats);

} // namespace stencilc::runtime::mpi

// NOLINTNEXTLINE(readability-identifier-naming): the name is the C header's.
struct stencilc_slab {
  stencilc::runtime::mpi::Cluster Ranks;
  long long Rows = 0, Halo = 0;
  long long Thinnest = 0; ///< The fewest rows on any rank.
  bool Periodic = false;
  std::vector<stencilc::runtime::mpi::HaloMessage> Messages{};

  /// The rank below (0) or above (1), or -1 where the grid ends.
  int neighbour(int Side) const {
    const int Next = Ranks.Rank + 2 * Side - 1;
    return Periodic            ? (Next + Ranks.Size) % Ranks.Size
           : Next < Ranks.Size ? Next
                               : -1;
  }
};

#endif
