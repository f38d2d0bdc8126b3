// One rank's part of a region that rank 0 has decomposed. Every rank makes the
// same calls. Between two calls, each row is up to date on the rank that owns
// it.
#ifndef STENCILC_RUNTIME_MPI_RANKWORKER_H
#define STENCILC_RUNTIME_MPI_RANKWORKER_H

#include "core/SumCheck.h"
#include "mpi/Diamonds.h"
#include "mpi/HaloExchanger.h"

namespace stencilc::runtime::mpi {

struct Decomposition {
  std::vector<Int> Firsts{}; ///< Each rank's first row, and then the end.
  bool Periodic = false;     ///< The last rank is a neighbour of the first.
  Diamonds Tiles{};
  SweepShape Sweep{};

  Range slabOf(int Rank) const { return {Firsts[Rank], Firsts[Rank + 1]}; }
  /// Its slab, and for the first and the last rank all the rows beyond it.
  Range ownedRows(int Rank) const;
  /// The rows whose points the rank may compute, or whose elements it may hold.
  RowSet rowsOf(int Rank) const;

  template <typename Archive> void serialize(Archive &A) {
    A(Firsts, Periodic, Tiles, Sweep);
  }
};

class RankWorker {
public:
  RankWorker(const stencilc_region &Region, const Cluster &Ranks, int Threads)
      : Region(Region), Ranks(Ranks), Threads(Threads),
        Exchanger(Region, Ranks.Ranks, Threads) {}

  /// What a rank needs of a storage.
  PackDescriptor neededBy(int Rank, int Number) const;
  /// Sends that from rank 0, or receives it. Returns its bytes.
  Int scatter(int Rank, int Number);
  /// Brings all that was written to rank 0, and returns its bytes.
  Int gather();

  void compute(Int First, Int Count);
  /// One step with its reductions, which start from `Reduced` on every rank.
  void reduce(Int Step, stencilc_value *Reduced);

  const stencilc_region &Region;
  const Cluster &Ranks;
  int Threads;
  HaloExchanger Exchanger;
  Decomposition Plan;
  std::unique_ptr<BoundJob> Own;
  Statistics Stats;
  Diamonds Tallest; ///< The tallest that have run, for the log.

private:
  void computeDiamonds(Int First, Int Count);
  bool isDivisible(int Stage) const;
  PackDescriptor accessedElements(int Stage, Int Step, Range Points,
                                  Range Owned, bool Stores) const;
  void exchangeRows(int Stage, Int Step, bool Divided, bool Stores);
  void sweepStage(int Stage, Int Step, bool Divided,
                  stencilc_value *Reduced = nullptr,
                  const StageKernels &Kernels = {});
  void computeStage(int Stage, Int Step);
  bool reduceInAnyOrder(int Stage, Int Step, stencilc_value *Reduced);
  void reduceInRankOrder(int Stage, Int Step, stencilc_value *Reduced);
  void reduceStage(int Stage, Int Step, bool InOrder, stencilc_value *Reduced);

  SumChecker Sums;
};

} // namespace stencilc::runtime::mpi

#endif
