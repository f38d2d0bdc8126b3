// The ranks' cores and speeds, and the division of rows that follows from them.
#ifndef STENCILC_RUNTIME_MPI_CLUSTER_H
#define STENCILC_RUNTIME_MPI_CLUSTER_H

#include "mpi/Transport.h"

#include <span>

namespace stencilc::runtime::mpi {

struct Cluster {
  MPI_Comm Ranks =
      MPI_COMM_NULL; ///< A duplicate, so no user's message matches.
  int Rank = 0, Size = 1;
  int Threads = 1;            ///< This rank's part of its node's cores.
  int NodeThreads = 1;        ///< The threads of all the ranks on its node.
  std::vector<double> Speeds; ///< By rank, in any one unit.
};

/// Measures the ranks' threads and speeds. It is collective, and the caller
/// frees the new communicator.
Cluster survey(MPI_Comm Ranks);

/// The first row of each rank and then `Rows`, so that a rank's rows and halos
/// together are in proportion to its speed.
std::vector<Int> divideRows(Int Rows, Int Halo, bool Periodic,
                            std::span<const double> Speeds);

/// The ranks that the launcher started, in all and on this node; 0 without one.
int launchedRanks();
int launchedRanksOnNode();

/// Whether OMP_NUM_THREADS fixes the number of threads.
bool threadsAreFixed();

} // namespace stencilc::runtime::mpi

#endif
