#include "mpi/RankWorker.h"

#include <cmath>
#include <map>

namespace stencilc::runtime::mpi {

using Values = std::array<stencilc_value, STENCILC_MAX_REDUCTIONS>;

Range Decomposition::ownedRows(int Rank) const {
  return {Rank == 0 ? -Unbounded : Firsts[Rank],
          Rank + 2 == std::ssize(Firsts) ? Unbounded : Firsts[Rank + 1]};
}

RowSet Decomposition::rowsOf(int Rank) const {
  RowSet Rows;
  Rows.add(ownedRows(Rank));
  if (!Tiles.Height)
    return Rows;
  for (const Int Row : {Firsts[Rank], Firsts[Rank + 1]}) {
    Rows.add(Tiles.haloAt(Row));
    if (Periodic && (Row == Firsts.front() || Row == Firsts.back()))
      Rows.add(Tiles.haloAt(Firsts.front() + Firsts.back() - Row));
  }
  return Rows;
}

PackDescriptor RankWorker::neededBy(int Rank, int Number) const {
  PackDescriptor Needed;
  Needed.addNeeded(Own->J, Number, Plan.rowsOf(Rank));
  return Needed;
}

Int RankWorker::scatter(int Rank, int Number) {
  const bool Sends = Ranks.Rank == 0;
  const Transfer One{Sends ? Rank : 0, Bulk, Sends, neededBy(Rank, Number)};
  Exchanger.stream(One, Stats);
  return One.Contents.bytes();
}

Int RankWorker::gather() {
  const bool Sends = Ranks.Rank != 0;
  Int Bytes = 0;
  for (int Rank = 1; Rank < Ranks.Size; ++Rank) {
    if (Sends && Rank != Ranks.Rank)
      continue;
    Transfer One{Sends ? 0 : Rank, Bulk, Sends};
    One.Contents.addWritten(Own->J, Plan.ownedRows(Rank));
    Exchanger.stream(One, Stats);
    Bytes += One.Contents.bytes();
  }
  return Bytes;
}

void RankWorker::computeDiamonds(Int First, Int Count) {
  Diamonds Tiles = Plan.Tiles;
  Tiles.balanceHeight(Count);
  Subdomain Sub{*Own, Plan.slabOf(Ranks.Rank)};
  for (int Stage = 0; Stage < Region.stage_count; ++Stage)
    Sub.Operations.push_back({Stage});
  Sub.Hyperplanes = Own->Inst.Space.Hyperplanes;

  // Each rank at an interface owns half of its halo, and needs the other half.
  std::vector<Transfer> Halves;
  for (const int Side : {0, 1}) {
    const int Outwards = 2 * Side - 1, Next = Ranks.Rank + Outwards;
    const bool AtEnd = Next < 0 || Next == Ranks.Size;
    if (AtEnd && !Plan.Periodic)
      continue;
    const Int Period = Plan.Firsts.back() - Plan.Firsts.front();
    const Interface &S = Sub.Interfaces[Side] = {
        (Next + Ranks.Size) % Ranks.Size, AtEnd ? Own.get() : nullptr,
        AtEnd ? Outwards * Period : 0};
    const Range HaloRows = Tiles.haloAt(Side ? Sub.Rows.Hi : Sub.Rows.Lo);
    const Range Steps = {First, First + Count};
    Transfer Out{S.Peer, Side ? Upwards : Downwards, true};
    Transfer In{S.Peer, Side ? Downwards : Upwards, false};
    Out.Contents.addWritten(Own->J, HaloRows & Plan.ownedRows(Ranks.Rank),
                            Steps);
    In.Contents.addWritten(
        Own->J, (HaloRows + -S.Shift) & Plan.ownedRows(S.Peer), Steps);
    Halves.insert(Halves.end(), {Out, In});
  }
  Exchanger.exchange(Halves, Stats);
  Tallest = Tiles.Height > Tallest.Height ? Tiles : Tallest;
  runDiamonds(Sub, Tiles, Ranks, Threads, First, Count, Stats);
}

/// Whether each rank can run the stage's points in its own rows: they are
/// independent, and no row of a buffer is stored to from two rows of points.
bool RankWorker::isDivisible(int Stage) const {
  const int Axis = Own->J.Axis;
  std::map<int, Int> Offsets;
  for (const Access &A : Own->J.Accesses)
    if (A.Stage == Stage && A.Stores &&
        Offsets.try_emplace(A.Buffer, A.At[Axis].Offset).first->second !=
            A.At[Axis].Offset)
      return false;
  return Region.stages[Stage].parallel_axes >> Axis & 1;
}

/// The elements of written arrays in the rows `Owned` that a stage accesses
/// from its points in some rows. With `Stores`, only those that it stores to.
PackDescriptor RankWorker::accessedElements(int Stage, Int Step, Range Points,
                                            Range Owned, bool Stores) const {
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
  PackDescriptor Elements;
  for (const auto &[Key, Set] : Rows)
    for (const Range Each : Set)
      Elements.add(J, Key.first, J.Storages[Key.first].Written, Each & Owned,
                   {Key.second, Key.second + 1});
  return Elements;
}

/// Fetches the rows that a stage accesses from their owners, or with `Stores`
/// sends back those that it has stored to. A stage that is not divided runs on
/// rank 0.
void RankWorker::exchangeRows(int Stage, Int Step, bool Divided, bool Stores) {
  auto PointsOf = [&](int Rank) {
    return Divided ? Plan.ownedRows(Rank) : Rank == 0 ? Everything : Range{};
  };
  const int Me = Ranks.Rank;
  const Range Near = Divided && !Region.tiling.least_period[Own->J.Axis]
                         ? widened(Plan.ownedRows(Me), radiusOf(Own->J))
                         : Everything;
  std::vector<Transfer> All;
  for (int Peer = 0; Peer < Ranks.Size; ++Peer) {
    if (Peer == Me || (Plan.ownedRows(Peer) & Near).empty())
      continue;
    All.push_back({Peer, Halo, Stores,
                   accessedElements(Stage, Step, PointsOf(Me),
                                    Plan.ownedRows(Peer), Stores)});
    All.push_back({Peer, Halo, !Stores,
                   accessedElements(Stage, Step, PointsOf(Peer),
                                    Plan.ownedRows(Me), Stores)});
  }
  Exchanger.exchange(All, Stats);
}

void RankWorker::sweepStage(int Stage, Int Step, bool Divided,
                            stencilc_value *Reduced,
                            const StageKernels &Kernels) {
  const Stopwatch Timing(Stats.Computing, Threads);
  if (Divided || Ranks.Rank == 0)
    runStage(Own->Inst, Stage, Step, Own->J.Axis,
             Divided ? Plan.ownedRows(Ranks.Rank) : Everything,
             {Threads, Plan.Sweep.Block}, Reduced, Kernels);
}

void RankWorker::compute(Int First, Int Count) {
  if (Plan.Tiles.Height && Count > 1)
    return computeDiamonds(First, Count);
  for (Int Step = First; Step < First + Count; ++Step)
    for (int Stage = 0; Stage < Region.stage_count; ++Stage)
      if (Own->Inst.update(Stage))
        computeStage(Stage, Step);
}

void RankWorker::computeStage(int Stage, Int Step) {
  const bool Divided = isDivisible(Stage);
  exchangeRows(Stage, Step, Divided, false);
  sweepStage(Stage, Step, Divided);
  exchangeRows(Stage, Step, Divided, true);
}

/// Each rank reduces its rows, and the results are combined in order of rank.
/// Returns false, with `Reduced` unchanged, if the result is a zero or a NaN
/// that depends on the source's order.
bool RankWorker::reduceInAnyOrder(int Stage, Int Step,
                                  stencilc_value *Reduced) {
  const StageKernels &S = Own->Inst.Kernels.Stages[Stage];
  const std::span Reductions(Region.reductions, Region.reduction_count);
  Values Partial{}, Total{};
  for (size_t Number = 0; Number < Reductions.size(); ++Number)
    Partial[Number] = Reductions[Number].operation == STENCILC_SUM
                          ? identityOf(Reductions[Number])
                          : Reduced[Number];
  sweepStage(Stage, Step, true, Partial.data(), {.AnyOrder = S.AnyOrder});
  const Stopwatch Timing(Stats.Communicating, Threads);
  const std::vector<Values> All = allGather(Ranks.Ranks, Partial);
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

/// Keeps the source's order: the running values pass from each rank to the
/// next.
void RankWorker::reduceInRankOrder(int Stage, Int Step,
                                   stencilc_value *Reduced) {
  const Int Bytes = Region.reduction_count * sizeof *Reduced;
  RequestSet InFlight;
  if (Ranks.Rank > 0) {
    const Stopwatch Timing(Stats.Idle, Threads);
    InFlight.receive(Ranks.Ranks, Ranks.Rank - 1, Bulk, Reduced, Bytes);
    InFlight.wait();
  }
  sweepStage(Stage, Step, true, Reduced,
             Own->Inst.Kernels.Stages[Stage].inSourceOrder());
  const Stopwatch Timing(Stats.Idle, Threads);
  if (Ranks.Rank + 1 < Ranks.Size)
    InFlight.send(Ranks.Ranks, Ranks.Rank + 1, Bulk, Reduced, Bytes);
  InFlight.wait();
  broadcast(Ranks.Ranks, Ranks.Size - 1, Reduced, Bytes);
}

void RankWorker::reduceStage(int Stage, Int Step, bool InOrder,
                             stencilc_value *Reduced) {
  const StageKernels &S = Own->Inst.Kernels.Stages[Stage];
  const bool Divisible = isDivisible(Stage);
  const StageKernels Allowed = InOrder ? S.inSourceOrder() : S;
  if (Divisible && Allowed.AnyOrder) {
    exchangeRows(Stage, Step, true, false);
    const bool Settled = reduceInAnyOrder(Stage, Step, Reduced);
    exchangeRows(Stage, Step, true, true);
    if (Settled)
      return;
  }
  const bool InRankOrder =
      Divisible && Region.stages[Stage].outermost_axis >> Own->J.Axis & 1;
  exchangeRows(Stage, Step, InRankOrder, false);
  if (InRankOrder) {
    reduceInRankOrder(Stage, Step, Reduced);
  } else {
    sweepStage(Stage, Step, false, Reduced, Allowed);
    const Stopwatch Timing(Stats.Idle, Threads);
    broadcast(Ranks.Ranks, 0, Reduced,
              Region.reduction_count * sizeof *Reduced);
  }
  exchangeRows(Stage, Step, InRankOrder, true);
}

void RankWorker::reduce(Int Step, stencilc_value *Reduced) {
  Sums.runStep(
      Region, Reduced,
      [&](int Stage, bool InOrder) {
        const StageKernels &S = Own->Inst.Kernels.Stages[Stage];
        if (S.reducing())
          reduceStage(Stage, Step, InOrder, Reduced);
        else if (S.Update)
          computeStage(Stage, Step);
      },
      [&] {
        // The test may read the program's memory, which only rank 0 has.
        bool GoesOn = Ranks.Rank == 0 &&
                      surelyGoesOn(Own->Inst, Own->Inst.Block, Step, Reduced);
        const Stopwatch Timing(Stats.Communicating, Threads);
        broadcast(Ranks.Ranks, 0, &GoesOn, sizeof GoesOn);
        return GoesOn;
      });
}

} // namespace stencilc::runtime::mpi
