// Exchanges of halos as operations inside a diamond.
//
// The rank that holds a seam's zone has a view of both ranks' arrays there,
// halos and all, and an exchange is a copy between the two. So the diamond does
// just what the two ranks would have done, whatever they read or store in their
// halos, and with each one's own parameters.
#ifndef STENCILC_RUNTIME_MPI_EXCHANGES_H
#define STENCILC_RUNTIME_MPI_EXCHANGES_H

#include "mpi/Diamonds.h"
#include "mpi/Slab.h"

namespace stencilc::runtime::mpi {

std::vector<Operation> operationsOf(const stencilc_region &Region);

struct Fields {
  /// By phase and exchange, a storage, or -1.
  std::vector<std::vector<int>> Exchanged;
  Range Rows; ///< The slab's own, in the region's coordinates.
};

/// Adds a storage to the job for each field that `Steps` steps exchange. False
/// if the fields are not arrays of the region's rows, or do not repeat with its
/// buffers.
bool findFields(const Instance &Inst, Int Steps, const stencilc_slab &Slab,
                Job &J, Fields &Found);

/// Faces for the stages and the exchanges together. The compiler's know of no
/// exchange, nor of other ranks' domains. Collective.
Faces agreeOnFaces(const Territory &T, const Cluster &Ranks);

} // namespace stencilc::runtime::mpi

#endif
