// The ranks of a program that does not use MPI itself. All but rank 0 stop
// before `main`, and carry out its commands until it ends.
#ifndef STENCILC_RUNTIME_MPI_WORLD_H
#define STENCILC_RUNTIME_MPI_WORLD_H

#include "mpi/RankWorker.h"

#include <cfenv>

namespace stencilc::runtime::mpi {

struct Command {
  enum Kind { Load, Compute, Reduce, Gather, Close, Quit };
  Kind What = Quit;
  Int First = 0, Count = 0; ///< The steps. For Load, `Count` is in bytes.
  std::array<stencilc_value, STENCILC_MAX_REDUCTIONS> Reduced{};
  femode_t Arithmetic{}; ///< Rank 0's rounding mode and flush-to-zero.
};

/// What follows a Load command: the job of the next batch.
struct JobUpdate {
  Job Next{};
  Decomposition Plan{};
  /// By storage, its number in the job before if the ranks keep it, or -1.
  std::vector<int> Kept{};
  /// By rank and storage, whether rank 0 sends it.
  std::vector<std::vector<char>> Sent{};

  template <typename Archive> void serialize(Archive &A) {
    A(Next, Plan, Kept, Sent);
  }
};

/// The ranks, on rank 0. Null if the program runs by itself, or uses MPI.
const Cluster *world();

/// Whether the program calls MPI_Init itself.
bool programUsesMpi();

/// Whether the other ranks can find the region.
bool isRegistered(const stencilc_region &Region);

/// The other ranks serve one invocation at a time. False if another has them.
bool acquireWorld();
void releaseWorld();

/// Broadcasts a command. Until `endCommands` the ranks count as busy, so a
/// program that exits meanwhile aborts the job instead of telling them to quit.
void sendCommand(Command Next);
void endCommands();

} // namespace stencilc::runtime::mpi

#endif
