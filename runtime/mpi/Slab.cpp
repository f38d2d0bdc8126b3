// The functions of stencilc/mpi.h.
#include "mpi/Slab.h"

namespace stencilc::runtime::mpi {

static void require(bool Holds, const char *Function,
                    const std::string &Cause) {
  if (!Holds)
    fail(Function + (": " + Cause));
}

static void checkArguments(const char *Function, MPI_Comm Ranks, Int Rows,
                           int Halo) {
  int Started = 0, Ended = 0;
  MPI_Initialized(&Started);
  MPI_Finalized(&Ended);
  require(Started && !Ended, Function,
          "it must come between MPI_Init and MPI_Finalize");
  require(Ranks != MPI_COMM_NULL, Function, "the communicator is null");
  require(Rows >= 0, Function,
          "the number of rows is negative: " + std::to_string(Rows));
  require(Halo >= 0, Function, "the halo is negative: " + std::to_string(Halo));
}

static bool isSameOnAll(const Cluster &C, Int Value) {
  return std::ranges::count(allGather(C.Ranks, Value), Value) == C.Size;
}

/// A halo may come from several ranks, if their slabs are thinner than it. Rows
/// beyond the ends of the grid come from the outer ranks' halos. Every rank
/// goes through all the messages in one order, so those between two ranks match
/// up.
static void listMessages(stencilc_slab &S, const std::vector<Int> &Firsts) {
  const int Size = S.Ranks.Size, Me = S.Ranks.Rank;
  const Int Total = Firsts.back();
  for (int Rank = 0; Rank < Size; ++Rank)
    for (const int Side : {0, 1}) {
      const Int Start = Side ? Firsts[Rank + 1] : Firsts[Rank] - S.Halo;
      for (Int Row = Start, Count = 0; Row < Start + S.Halo; Row += Count) {
        const Int From = S.Periodic ? Row - floorDiv(Row, Total) * Total : Row;
        const Int Above =
            std::ranges::upper_bound(Firsts, From) - Firsts.begin();
        const int Owner = std::clamp<Int>(Above - 1, 0, Size - 1);
        Count = std::min(Start + S.Halo - Row,
                         Above > Size ? Unbounded : Firsts[Above] - From);
        if (Owner == Rank && From == Row)
          continue;
        const Range Rows = Range{0, Count} + (S.Halo - Firsts[Me]);
        if (Rank == Me)
          S.Messages.push_back({Owner, false, Rows + Row});
        if (Owner == Me)
          S.Messages.push_back({Rank, true, Rows + From});
      }
    }
}

void exchangeHalos(const stencilc_slab *Slab, void *Field, Int RowBytes,
                   Statistics &Stats) {
  if (!Slab || !Field || RowBytes < 0)
    fail(std::string("stencilc_slab_exchange: ") +
         (!Slab    ? "the slab is null"
          : !Field ? "the field is null"
                   : "the length of a row is negative"));
  RequestSet InFlight;
  for (const auto &[Peer, Sends, Rows] : Slab->Messages) {
    char *Start = static_cast<char *>(Field) + Rows.Lo * RowBytes;
    const Int Bytes = Rows.size() * RowBytes;
    if (Sends) {
      InFlight.send(Slab->Ranks.Ranks, Peer, Halo, Start, Bytes);
      Stats.count(Bytes);
    } else {
      InFlight.receive(Slab->Ranks.Ranks, Peer, Halo, Start, Bytes);
    }
  }
  InFlight.wait();
}

} // namespace stencilc::runtime::mpi

using namespace stencilc::runtime;
using namespace stencilc::runtime::mpi;

long long stencilc_slab_divide(MPI_Comm Ranks, long long Total, int Halo,
                               long long *First) {
  checkArguments(__func__, Ranks, Total, Halo);
  Cluster C = survey(Ranks);
  require(isSameOnAll(C, Total) && isSameOnAll(C, Halo), __func__,
          "the ranks give different totals or halos");
  MPI_Comm_free(&C.Ranks);
  const std::vector<Int> Firsts = divideRows(Total, Halo, false, C.Speeds);
  if (First)
    *First = Firsts[C.Rank];
  return Firsts[C.Rank + 1] - Firsts[C.Rank];
}

stencilc_slab *stencilc_slab_create(MPI_Comm Ranks, long long Rows, int Halo,
                                    int Periodic) {
  checkArguments(__func__, Ranks, Rows, Halo);
  auto *S = new stencilc_slab{survey(Ranks), Rows, Halo, Rows, Periodic != 0};
  require(isSameOnAll(S->Ranks, 2LL * Halo + S->Periodic), __func__,
          "the ranks give different halos, or only some are periodic");
  std::vector<Int> Firsts = {0};
  for (const Int Each : allGather(S->Ranks.Ranks, Rows)) {
    Firsts.push_back(Firsts.back() + Each);
    S->Thinnest = std::min(S->Thinnest, Each);
  }
  require(Firsts.back() > 0 || !Periodic, __func__,
          "a periodic grid needs at least one row");
  listMessages(*S, Firsts);
  return S;
}

void stencilc_slab_exchange(stencilc_slab *Slab, void *Field, size_t RowBytes) {
  Statistics Uncounted;
  exchangeHalos(Slab, Field, RowBytes, Uncounted);
}

void stencilc_slab_destroy(stencilc_slab *Slab) {
  int Ended = 0;
  MPI_Finalized(&Ended);
  if (Slab && !Ended)
    MPI_Comm_free(&Slab->Ranks.Ranks);
  delete Slab;
}
