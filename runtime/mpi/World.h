// The ranks of a program that does not use MPI itself. All but rank 0 stop
// before `main`, and obey its orders until it ends.
#ifndef STENCILC_RUNTIME_MPI_WORLD_H
#define STENCILC_RUNTIME_MPI_WORLD_H

#include "mpi/Share.h"

#include <cfenv>

namespace stencilc::runtime::mpi {

struct Order {
  enum Kind { Load, Compute, Fold, Gather, Close, Quit };
  Kind What = Quit;
  Int First = 0, Count = 0; ///< Steps; or in `Count` the bytes of a Loading.
  std::array<stencilc_value, STENCILC_MAX_REDUCTIONS> Reduced{};
  femode_t Arithmetic{}; ///< How rank 0 rounds, and treats tiny values.
};

/// What follows an order to load: the job of the next chunk.
struct Loading {
  Job Next{};
  Division Plan{};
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

/// The other ranks serve one visit at a time. False if another has them.
bool engageWorld();
void releaseWorld();

/// Sends an order. Until `rest`, the ranks cannot take one to quit.
void giveOrder(Order Next);
void rest();

} // namespace stencilc::runtime::mpi

#endif
