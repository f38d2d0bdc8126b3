// One rank's part of a region that rank 0 has spread. Every rank makes the same
// calls. Between them, a row is up to date on its home: the rank whose slab it
// is in.
#ifndef STENCILC_RUNTIME_MPI_SHARE_H
#define STENCILC_RUNTIME_MPI_SHARE_H

#include "core/SumCheck.h"
#include "mpi/Diamonds.h"
#include "mpi/Parcel.h"

namespace stencilc::runtime::mpi {

struct Division {
  std::vector<Int> Firsts{}; ///< Each rank's first row, and then the end.
  bool Wraps = false;        ///< Diamonds close into a ring.
  Diamonds Tiles{};
  SweepShape Sweep{};

  Range slabOf(int Rank) const { return {Firsts[Rank], Firsts[Rank + 1]}; }
  /// The outer ranks also have the walls.
  Range homeOf(int Rank) const;
  /// The rows whose points the rank may compute, or whose elements it may hold.
  RowSet rowsOf(int Rank) const;

  template <typename Archive> void serialize(Archive &A) {
    A(Firsts, Wraps, Tiles, Sweep);
  }
};

class Share {
public:
  Share(const stencilc_region &Region, const Cluster &Ranks, int Threads)
      : Region(Region), Ranks(Ranks), Threads(Threads),
        Post(Region, Ranks.Ranks, Threads) {}

  /// What a rank needs of a storage.
  Parcel neededBy(int Rank, int Number) const;
  /// Sends or receives it, and returns its bytes.
  Int scatter(int Rank, int Number);
  /// Brings all that was written to rank 0, and returns its bytes.
  Int gather();

  void compute(Int First, Int Count);
  /// One step with its reductions, which start from `Reduced` on every rank.
  void fold(Int Step, stencilc_value *Reduced);

  const stencilc_region &Region;
  const Cluster &Ranks;
  int Threads;
  Courier Post;
  Division Plan;
  std::unique_ptr<View> Own;
  Tally Spent;
  Diamonds Tallest; ///< Of those that have run.

private:
  void computeDiamonds(Int First, Int Count);
  bool isDivisible(int Stage) const;
  Parcel touched(int Stage, Int Step, Range Points, Range Home,
                 bool Stores) const;
  void moveRows(int Stage, Int Step, bool Divided, bool Stores);
  void sweepStage(int Stage, Int Step, bool Divided,
                  stencilc_value *Reduced = nullptr,
                  const StageKernels &Kernels = {});
  void computeStage(int Stage, Int Step);
  bool foldInAnyOrder(int Stage, Int Step, stencilc_value *Reduced);
  void foldInTurn(int Stage, Int Step, stencilc_value *Reduced);
  void foldStage(int Stage, Int Step, bool InOrder, stencilc_value *Reduced);

  SumChecker Sums;
};

} // namespace stencilc::runtime::mpi

#endif
