#include "mpi/Share.h"

#include <cmath>
#include <map>

namespace stencilc::runtime::mpi {

using Values = std::array<stencilc_value, STENCILC_MAX_REDUCTIONS>;

Range Division::homeOf(int Rank) const {
  return {Rank == 0 ? -Unbounded : Firsts[Rank],
          Rank + 2 == std::ssize(Firsts) ? Unbounded : Firsts[Rank + 1]};
}

RowSet Division::rowsOf(int Rank) const {
  RowSet Rows;
  Rows.add(homeOf(Rank));
  if (!Tiles.Height)
    return Rows;
  for (const Int Seam : {Firsts[Rank], Firsts[Rank + 1]}) {
    Rows.add(Tiles.zoneAt(Seam));
    if (Wraps && (Seam == Firsts.front() || Seam == Firsts.back()))
      Rows.add(Tiles.zoneAt(Firsts.front() + Firsts.back() - Seam));
  }
  return Rows;
}

Parcel Share::neededBy(int Rank, int Number) const {
  Parcel Needed;
  Needed.addNeeded(Own->J, Number, Plan.rowsOf(Rank));
  return Needed;
}

Int Share::scatter(int Rank, int Number) {
  const bool Sends = Ranks.Rank == 0;
  const Transfer One{Sends ? Rank : 0, Bulk, Sends, neededBy(Rank, Number)};
  Post.stream(One, Spent);
  return One.Contents.bytes();
}

Int Share::gather() {
  const bool Sends = Ranks.Rank != 0;
  Int Bytes = 0;
  for (int Rank = 1; Rank < Ranks.Size; ++Rank) {
    if (Sends && Rank != Ranks.Rank)
      continue;
    Transfer One{Sends ? 0 : Rank, Bulk, Sends};
    One.Contents.addWritten(Own->J, Plan.homeOf(Rank));
    Post.stream(One, Spent);
    Bytes += One.Contents.bytes();
  }
  return Bytes;
}

void Share::computeDiamonds(Int First, Int Count) {
  Diamonds Tiles = Plan.Tiles;
  Tiles.levelFor(Count);
  Territory T{*Own, Plan.slabOf(Ranks.Rank)};
  for (int Stage = 0; Stage < Region.stage_count; ++Stage)
    T.Operations.push_back({Stage});

  // The two ranks at a seam each have half of its zone.
  std::vector<Transfer> Halves;
  for (const int Side : {0, 1}) {
    const int Outwards = 2 * Side - 1, Next = Ranks.Rank + Outwards;
    const bool AtEnd = Next < 0 || Next == Ranks.Size;
    if (AtEnd && !Plan.Wraps)
      continue;
    const Int Round = Plan.Firsts.back() - Plan.Firsts.front();
    const Seam &S = T.Seams[Side] = {(Next + Ranks.Size) % Ranks.Size,
                                     AtEnd ? Own.get() : nullptr,
                                     AtEnd ? Outwards * Round : 0};
    const Range Zone = Tiles.zoneAt(Side ? T.Rows.Hi : T.Rows.Lo);
    const Range Steps = {First, First + Count};
    Transfer Out{S.Peer, Side ? Upwards : Downwards, true};
    Transfer In{S.Peer, Side ? Downwards : Upwards, false};
    Out.Contents.addWritten(Own->J, Zone & Plan.homeOf(Ranks.Rank), Steps);
    In.Contents.addWritten(Own->J, (Zone + -S.Shift) & Plan.homeOf(S.Peer),
                           Steps);
    Halves.insert(Halves.end(), {Out, In});
  }
  Post.trade(Halves, Spent);
  Tallest = Tiles.Height > Tallest.Height ? Tiles : Tallest;
  runDiamonds(T, Tiles, Ranks, Threads, First, Count, Spent);
}

/// Whether each rank can run the stage's points in its own rows: they are
/// independent, and no row of a buffer is stored to from two rows of points.
bool Share::isDivisible(int Stage) const {
  const int Axis = Own->J.Axis;
  std::map<int, Int> Offsets;
  for (const Access &A : Own->J.Accesses)
    if (A.Stage == Stage && A.Stores &&
        Offsets.try_emplace(A.Buffer, A.At[Axis].Offset).first->second !=
            A.At[Axis].Offset)
      return false;
  return Region.stages[Stage].parallel_axes >> Axis & 1;
}

/// The written elements in `Home` that a stage touches, or stores to, from its
/// points in some rows.
Parcel Share::touched(int Stage, Int Step, Range Points, Range Home,
                      bool Stores) const {
  const Job &J = Own->J;
  const Box Domain = clipped(Own->domainAt(Stage, Step), J.Axis, Points);
  std::map<std::pair<int, Int>, RowSet> Rows;
  for (const Access &A : J.Accesses) {
    const int Number = J.storageOf(A.Buffer, Step);
    const Storage &S = J.Storages[Number];
    if (A.Stage == Stage && !isEmpty(Domain) && S.isWritten() &&
        (A.Stores || !Stores))
      Rows[{Number, S.StepOffsets.empty() ? 0 : Step + A.StepOffset}].add(
          A.At[J.Axis], rangeOf(Domain, J.Axis));
  }
  Parcel Touched;
  for (const auto &[Key, Set] : Rows)
    for (const Range Each : Set)
      Touched.add(J, Key.first, J.Storages[Key.first].Written, Each & Home,
                  {Key.second, Key.second + 1});
  return Touched;
}

/// Fetches the rows that a stage touches from their homes, or sends back those
/// that it has stored to. A stage that is not divided runs on rank 0.
void Share::moveRows(int Stage, Int Step, bool Divided, bool Stores) {
  auto PointsOf = [&](int Rank) {
    return Divided ? Plan.homeOf(Rank) : Rank == 0 ? Everything : Range{};
  };
  const int Me = Ranks.Rank;
  const Range Near = Divided && !Region.tiling.least_period[Own->J.Axis]
                         ? widened(Plan.homeOf(Me), reachOf(Own->J))
                         : Everything;
  std::vector<Transfer> All;
  for (int Peer = 0; Peer < Ranks.Size; ++Peer) {
    if (Peer == Me || (Plan.homeOf(Peer) & Near).empty())
      continue;
    All.push_back(
        {Peer, Halo, Stores,
         touched(Stage, Step, PointsOf(Me), Plan.homeOf(Peer), Stores)});
    All.push_back(
        {Peer, Halo, !Stores,
         touched(Stage, Step, PointsOf(Peer), Plan.homeOf(Me), Stores)});
  }
  Post.trade(All, Spent);
}

void Share::sweepStage(int Stage, Int Step, bool Divided,
                       stencilc_value *Reduced, const StageKernels &Kernels) {
  const Stopwatch Timing(Spent.Computing, Threads);
  if (Divided || Ranks.Rank == 0)
    runStage(Own->Inst, Stage, Step, Own->J.Axis,
             Divided ? Plan.homeOf(Ranks.Rank) : Everything,
             {Threads, Plan.Sweep.Block}, Reduced, Kernels);
}

void Share::compute(Int First, Int Count) {
  if (Plan.Tiles.Height && Count > 1)
    return computeDiamonds(First, Count);
  for (Int Step = First; Step < First + Count; ++Step)
    for (int Stage = 0; Stage < Region.stage_count; ++Stage)
      if (Own->Inst.update(Stage))
        computeStage(Stage, Step);
}

void Share::computeStage(int Stage, Int Step) {
  const bool Divided = isDivisible(Stage);
  moveRows(Stage, Step, Divided, false);
  sweepStage(Stage, Step, Divided);
  moveRows(Stage, Step, Divided, true);
}

/// Each rank folds its rows, and the results are joined in order of rank.
/// Returns false, with `Reduced` unchanged, if only the source's order can tell
/// the result.
bool Share::foldInAnyOrder(int Stage, Int Step, stencilc_value *Reduced) {
  const StageKernels &S = Own->Inst.Kernels.Stages[Stage];
  const std::span Reductions(Region.reductions, Region.reduction_count);
  Values Mine{}, Total{};
  for (size_t Number = 0; Number < Reductions.size(); ++Number)
    Mine[Number] = Reductions[Number].operation == STENCILC_SUM
                       ? identityOf(Reductions[Number])
                       : Reduced[Number];
  sweepStage(Stage, Step, true, Mine.data(), {.AnyOrder = S.AnyOrder});
  const Stopwatch Timing(Spent.Communicating, Threads);
  const std::vector<Values> All = fromAll(Ranks.Ranks, Mine);
  for (size_t Number = 0; Number < Reductions.size(); ++Number) {
    Total[Number] = Reduced[Number];
    for (const Values &Each : All)
      combineInto(Reductions[Number], Each[Number], Total[Number]);
    if (S.SourceOrder && Reductions[Number].order_decides &&
        !(std::fabs(Total[Number].f) > 0))
      return false;
  }
  std::copy_n(Total.begin(), Reductions.size(), Reduced);
  return true;
}

/// The running values pass from rank to rank, as they do from row to row.
void Share::foldInTurn(int Stage, Int Step, stencilc_value *Reduced) {
  const Int Bytes = Region.reduction_count * sizeof *Reduced;
  Pending Moving;
  if (Ranks.Rank > 0) {
    const Stopwatch Timing(Spent.Idle, Threads);
    Moving.receive(Ranks.Ranks, Ranks.Rank - 1, Bulk, Reduced, Bytes);
    Moving.wait();
  }
  sweepStage(Stage, Step, true, Reduced,
             Own->Inst.Kernels.Stages[Stage].inSourceOrder());
  const Stopwatch Timing(Spent.Idle, Threads);
  if (Ranks.Rank + 1 < Ranks.Size)
    Moving.send(Ranks.Ranks, Ranks.Rank + 1, Bulk, Reduced, Bytes);
  Moving.wait();
  broadcast(Ranks.Ranks, Ranks.Size - 1, Reduced, Bytes);
}

void Share::foldStage(int Stage, Int Step, bool InOrder,
                      stencilc_value *Reduced) {
  const StageKernels &S = Own->Inst.Kernels.Stages[Stage];
  const bool Divisible = isDivisible(Stage);
  const StageKernels Allowed = InOrder ? S.inSourceOrder() : S;
  if (Divisible && Allowed.AnyOrder) {
    moveRows(Stage, Step, true, false);
    const bool Settled = foldInAnyOrder(Stage, Step, Reduced);
    moveRows(Stage, Step, true, true);
    if (Settled)
      return;
  }
  const bool InTurn =
      Divisible && Region.stages[Stage].outermost_axis >> Own->J.Axis & 1;
  moveRows(Stage, Step, InTurn, false);
  if (InTurn) {
    foldInTurn(Stage, Step, Reduced);
  } else {
    sweepStage(Stage, Step, false, Reduced, Allowed);
    const Stopwatch Timing(Spent.Idle, Threads);
    broadcast(Ranks.Ranks, 0, Reduced,
              Region.reduction_count * sizeof *Reduced);
  }
  moveRows(Stage, Step, InTurn, true);
}

void Share::fold(Int Step, stencilc_value *Reduced) {
  Sums.runStep(
      Region, Reduced,
      [&](int Stage, bool InOrder) {
        const StageKernels &S = Own->Inst.Kernels.Stages[Stage];
        if (S.reducing())
          foldStage(Stage, Step, InOrder, Reduced);
        else if (S.Update)
          computeStage(Stage, Step);
      },
      [&] {
        // The test may read the program's memory, which only rank 0 has.
        bool GoesOn = Ranks.Rank == 0 &&
                      surelyGoesOn(Own->Inst, Own->Inst.Block, Step, Reduced);
        const Stopwatch Timing(Spent.Communicating, Threads);
        broadcast(Ranks.Ranks, 0, &GoesOn, sizeof GoesOn);
        return GoesOn;
      });
}

} // namespace stencilc::runtime::mpi
