// The executor of a loop that calls `stencilc_slab_exchange`. Every rank has
// one.
//
// A rank that sweeps makes the same exchanges as one that runs the loop as
// written, so the two can mix. Diamonds need every rank, so the ranks vote at
// each call of the entry, even those whose own guards have failed.
#include "base/Machine.h"
#include "mpi/Archive.h"
#include "mpi/Exchanges.h"
#include "mpi/HaloExchanger.h"

#include <utility>

namespace stencilc::runtime::mpi {
namespace {

/// Why steps are swept, as numbers that the ranks can vote on.
constexpr std::array<std::string_view, 8> Causes = {
    "",        "no-diamonds", "table-size",  "shared-element",
    "storage", "field",       "beyond-halo", "unlike-ranks"};

class SlabExecutor final : public Executor {
public:
  explicit SlabExecutor(const stencilc_region &Region)
      : Region(Region), Operations(operationsOf(Region)),
        Votes(Region.mpi->slab && !Region.convergence.stops &&
              appliesTo(Region, tiling::distributedStrategy())) {}

  bool insists() const override { return true; }

  bool isStepwise() const override { return true; }
  double cost(const Batch &) const override { return 0; }

  std::optional<Int> agree(const stencilc_value *Parameters,
                           Int Steps) override {
    const stencilc_block Block = {Parameters, nullptr, nullptr, nullptr, 0};
    if (Region.mpi->slab)
      Slab = static_cast<stencilc_slab *>(Region.mpi->slab(&Block));
    if (Slab)
      recordSlab(*Slab);
    if (!Votes || !Slab)
      return Steps;
    std::array<Int, 3> Values = {-Steps, settings().Verify, !settings().Verify};
    vote(Values);
    if (Values[1] && Values[2])
      fail("STENCILC_VERIFY is set on some ranks only; pass it with mpirun -x");
    // If a rank runs all its remaining steps as written, it will not vote
    // again, so the others sweep from here on.
    Votes = Values[0] <= 0;
    if (Values[0] >= 0)
      WhyNotTiled = "as-written";
    AllCanTile = Values[0] < -1;
    return Votes && Steps > 0 ? std::max(1LL, -Values[0]) : Steps;
  }

  /// With no neighbour the exchanges do nothing, and any strategy will do.
  bool accepts(const Batch &) override {
    return !Region.mpi->slab || (Slab && (Size > 1 || Slab->Periodic));
  }

  bool acquire(Batch &Next) override {
    Current = &Next;
    return true;
  }

  Int run(Range Steps) override {
    Int Count = Steps.size();
    if (Votes && AllCanTile && tile(Steps.Lo, Count)) {
      Tiled += Count;
      return Count;
    }
    for (Int Step = Steps.Lo; Step < Steps.Lo + Count; ++Step)
      sweepStep(Step, nullptr);
    return Count;
  }

  bool reduce(Int Step, stencilc_value *Reduced) override {
    Region.control.reset(&Current->Inst.Block, Step, Reduced);
    sweepStep(Step, Reduced);
    return true;
  }

  void finish(Record &Log) override {
    Log.Ranks = " ranks=" + std::to_string(Size) +
                " rank=" + std::to_string(Rank) +
                " rows=" + std::to_string(Rows);
    if (Tiled + Swept + Reducing == 0)
      return;
    Log.Steps[tiling::distributedStrategy()] += Tiled;
    Log.Steps[tiling::Sweep] += Swept + Reducing;
    const bool MostlyTiled = Tiled > Swept + Reducing;
    Log.Longest =
        configurationOf(MostlyTiled ? Tallest : Diamonds(), 0, Threads);
    Log.Ranks += describe(Stats);
    if (!MostlyTiled)
      Log.Ranks += " not-tiled=" + std::string(WhyNotTiled);
  }

private:
  /// Copies what the log needs, since the program may destroy the slab before
  /// then.
  void recordSlab(const stencilc_slab &Source) {
    Rank = Source.Ranks.Rank;
    Size = Source.Ranks.Size;
    Rows = Source.Rows;
    Threads = std::min(Source.Ranks.Threads, Region.threads.max_threads());
  }

  void vote(std::span<Int> Values) const;
  void sweepStep(Int Step, stencilc_value *Reduced);
  const char *prepare(Job &J, ExchangedFields &Exchanged, Diamonds &D) const;
  Int signatureOf(const Job &J, ExchangedFields Exchanged) const;
  bool tile(Int First, Int &Count);
  std::unique_ptr<BoundJob> shadowNeighbour(Subdomain &Sub, const Diamonds &D,
                                            int Side);

  const stencilc_region &Region;
  const std::vector<Operation> Operations;
  bool Votes;
  bool AllCanTile = false; ///< Every rank has several steps in this batch.
  const stencilc_slab *Slab = nullptr;
  const Batch *Current = nullptr;

  int Rank = 0, Size = 1, Threads = 1;
  Int Rows = 0, Tiled = 0, Swept = 0, Reducing = 0;
  std::string_view WhyNotTiled = Causes[1];
  Diamonds Tallest;
  Statistics Stats;
};

/// Replaces each value by its maximum over the ranks. A neighbour sends a halo
/// only after the vote, unless it runs a loop that does not vote. So a halo
/// that waits for long means that the vote will never end.
void SlabExecutor::vote(std::span<Int> Values) const {
  constexpr double LongestAfterHalo = 10;
  RequestSet Voting;
  MPI_Iallreduce(MPI_IN_PLACE, Values.data(), Values.size(), MPI_LONG_LONG,
                 MPI_MAX, Slab->Ranks.Ranks, Voting.add());
  double LastWithoutHalo = secondsNow(), LastProbe = LastWithoutHalo;
  for (BackOff Waiting; !Voting.done(); Waiting.pause()) {
    int HasHalo = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, Halo, Slab->Ranks.Ranks, &HasHalo,
               MPI_STATUS_IGNORE);
    // Time for which the job was suspended does not count.
    const double Before = std::exchange(LastProbe, secondsNow());
    if (!HasHalo || LastProbe - Before > 1)
      LastWithoutHalo = LastProbe;
    if (LastProbe - LastWithoutHalo > LongestAfterHalo)
      fail(std::string(Region.file) + ":" + std::to_string(Region.line) +
           ": a neighbour exchanges halos in a loop that cannot be tiled with "
           "this one; run the same marked loop on every rank");
  }
}

void SlabExecutor::sweepStep(Int Step, stencilc_value *Reduced) {
  const Instance &Inst = Current->Inst;
  std::array<stencilc_exchange, STENCILC_MAX_EXCHANGES> Calls;
  Region.mpi->exchanges(&Inst.Block, Step, Calls.data());
  for (const auto [Stage, Exchange] : Operations) {
    if (Stage >= 0) {
      const Stopwatch Timing(Stats.Computing, Threads);
      runStage(Inst, Stage, Step, 0, Everything,
               {std::min(Threads, Current->Chosen.Sweep.Threads),
                shapeOf(Current->Chosen.Sweep).Block},
               Reduced, Inst.Kernels.Stages[Stage]);
    } else if (const stencilc_exchange &Call = Calls[Exchange]; Call.field) {
      const Stopwatch Timing(Stats.Communicating, Threads);
      const auto *Source = static_cast<const stencilc_slab *>(Call.slab);
      exchangeHalos(Source, Call.field, Call.row_bytes, Stats);
      recordSlab(*Source);
    }
  }
  ++(Reduced ? Reducing : Swept);
}

/// Tests whether this rank can run diamonds. Returns one of the causes, or
/// null.
const char *SlabExecutor::prepare(Job &J, ExchangedFields &Exchanged,
                                  Diamonds &D) const {
  D = predictDiamonds(*Current, 0, Slab->Ranks);
  if (!D.Height || !Region.mpi->tiling_count)
    return "no-diamonds";
  if (const char *Cause = describeJob(Current->Inst, Current->Steps, 0, J))
    return Cause;
  if (std::ranges::any_of(J.Accesses, [&](const Access &A) {
        return Region.mpi->idle_stages >> A.Stage & 1;
      }))
    return "no-diamonds";
  if (!findFields(Current->Inst, Current->Steps, *Slab, J, Exchanged) ||
      !fieldsAreAsAssumed(Region, J, Exchanged))
    return "field";
  const Range WithHalos = widened(Exchanged.Rows, Slab->Halo);
  for (const Box &Hull : J.Hulls)
    if (!isEmpty(Hull) &&
        ((Slab->neighbour(0) >= 0 && Hull.lo[0] < WithHalos.Lo) ||
         (Slab->neighbour(1) >= 0 && Hull.hi[0] > WithHalos.Hi)))
      return "beyond-halo";
  return nullptr;
}

std::span<const tiling::Hyperplane>
hyperplanesIn(const stencilc_exchange_tiling &Tiling) {
  return {Tiling.hyperplanes, static_cast<size_t>(Tiling.hyperplane_count)};
}

/// A hash of all that must be equal on two ranks for them to share diamonds:
/// the kernels, the hyperplanes, and the shapes and order of the fields.
Int SlabExecutor::signatureOf(const Job &J, ExchangedFields Exchanged) const {
  std::vector<Int> Values = {static_cast<Int>(J.Id)};
  for (const stencilc_exchange_tiling &Tiling :
       std::span(Region.mpi->tilings, Region.mpi->tiling_count)) {
    Values.push_back(Tiling.boundary_stages);
    for (const tiling::Hyperplane &H : hyperplanesIn(Tiling)) {
      Values.insert(Values.end(),
                    {H.per_step, H.per_axis[0], H.per_axis[1], H.per_axis[2]});
      for (int Number = 0; Number < std::ssize(Operations); ++Number)
        Values.push_back(tiling::shiftOf(H, Number));
    }
  }
  for (const Storage &Field :
       std::span(J.Storages).subspan(Region.buffer_count))
    Values.insert(Values.end(), {Field.ElementSize, Field.Footprint.lo[1],
                                 Field.Footprint.hi[1], Field.Footprint.lo[2],
                                 Field.Footprint.hi[2]});
  return std::hash<std::string>()(Archive::save(Values) +
                                  Archive::save(Exchanged.Storages)) /
         2;
}

struct NeighbourJob {
  Job Own;
  Range Rows;
  template <typename Archive> void serialize(Archive &A) { A(Own, Rows); }
};

/// Sends this rank's job and its rows at the interface to the neighbour
/// opposite `Side`. Returns the job of the neighbour on `Side`, bound to shadow
/// allocations that hold the rows which that neighbour sends.
std::unique_ptr<BoundJob>
SlabExecutor::shadowNeighbour(Subdomain &Sub, const Diamonds &D, int Side) {
  const int From = Sub.Interfaces[Side].Peer, To = Sub.Interfaces[!Side].Peer;
  MPI_Comm Ranks = Slab->Ranks.Ranks;
  auto Pass = [&](const void *Out, Int OutBytes, void *In, Int InBytes) {
    const Stopwatch Timing(Stats.Communicating, Threads);
    RequestSet InFlight;
    if (To >= 0)
      InFlight.send(Ranks, To, Bulk, Out, OutBytes);
    if (From >= 0)
      InFlight.receive(Ranks, From, Bulk, In, InBytes);
    InFlight.wait();
  };
  NeighbourJob Mine{Sub.Own.J, Sub.Rows};
  const std::string Out = Archive::save(Mine);
  Int OutBytes = Out.size(), InBytes = 0;
  Pass(&OutBytes, sizeof OutBytes, &InBytes, sizeof InBytes);
  std::string In(InBytes, 0);
  Pass(Out.data(), OutBytes, In.data(), InBytes);

  std::vector<Transfer> Halves;
  auto AddHalf = [&](int Peer, bool Sends, const Job &J, Range Owned) {
    RowSet HaloRows;
    HaloRows.add(D.haloAt(Side ? Owned.Lo : Owned.Hi));
    PackDescriptor &Half =
        Halves.emplace_back(Transfer{Peer, Bulk, Sends}).Contents;
    for (int Number = 0; Number < Region.buffer_count; ++Number)
      Half.addNeeded(J, Number, HaloRows);
    // The first tile's message will bring the upper rank's side of the fields.
    for (int Number = Region.buffer_count;
         Side == 0 && Number < std::ssize(J.Storages); ++Number)
      Half.add(J, Number, J.Storages[Number].Footprint, HaloRows.hull(),
               {0, 1});
  };
  std::unique_ptr<BoundJob> Neighbour;
  if (To >= 0)
    AddHalf(To, true, Sub.Own.J, Sub.Rows);
  if (From >= 0) {
    auto [Theirs, TheirRows] = Archive::load<NeighbourJob>(std::move(In));
    Neighbour = std::make_unique<BoundJob>(Region, std::move(Theirs),
                                           ShadowAllocations());
    Sub.Interfaces[Side] = {From, Neighbour.get(),
                            Side ? Sub.Rows.Hi - TheirRows.Lo
                                 : Sub.Rows.Lo - TheirRows.Hi};
    AddHalf(From, false, Neighbour->J, TheirRows);
  }
  HaloExchanger(Region, Ranks, Threads).exchange(Halves, Stats);
  return Neighbour;
}

/// Lowers `Count` to what every rank was asked for, and computes those steps in
/// diamonds if every rank can.
bool SlabExecutor::tile(Int First, Int &Count) {
  Job J;
  ExchangedFields Exchanged;
  Diamonds D;
  const char *Cause = Slab->Thinnest > 0 ? prepare(J, Exchanged, D) : nullptr;
  const bool Ready = !Cause && Slab->Thinnest > 0;
  const Int Signature = Ready ? signatureOf(J, Exchanged) : 0;
  // The vote takes maxima, so a value is negated to get its minimum.
  std::array<Int, 9> Values = {
      -Count,
      Cause ? std::ranges::find(Causes, Cause) - Causes.begin() : 0,
      Signature,
      -Signature,
      -D.Height,
      -D.Spacing,
      Ready ? radiusOf(J) : 0,
      Current->Asked.Tile[0] || Current->Asked.Tile[1],
      Ready ? firstTilingThatHolds(Region, J, Exchanged, *Slab) : 0};
  allReduceMax(Slab->Ranks.Ranks, Values.data(), Values.size());
  const auto [Fewest, Worst, Most, Least, Lowest, Narrowest, Radius, Fixed,
              Tiling] = Values;
  Count = -Fewest;
  WhyNotTiled = Worst            ? Causes[Worst]
                : Most != -Least ? Causes.back()
                                 : "thin-slab";
  if (Worst || Most != -Least || Slab->Thinnest == 0 || Count < 2)
    return false;

  const BoundJob Own(Region, std::move(J));
  Subdomain Sub{Own,
                Exchanged.Rows,
                {Interface{Slab->neighbour(0)}, Interface{Slab->neighbour(1)}},
                Operations,
                {Region.axes, hyperplanesIn(Region.mpi->tilings[Tiling])},
                Exchanged.Storages,
                Slab->Halo};
  if (Sub.Hyperplanes.whyNoDiamonds(0))
    WhyNotTiled = Causes[1];
  D.Height = -Lowest;
  D.Spacing = -Narrowest;
  // Points that lie in the slab's halo must belong to the tiles at the
  // interface.
  fitDiamonds(D, Sub.Hyperplanes,
              {0, static_cast<int>(Operations.size()), Radius + Slab->Halo,
               Slab->Thinnest, Fixed != 0});
  if (!D.Height)
    return false;
  D.balanceHeight(Count);
  const auto Below = shadowNeighbour(Sub, D, 0),
             Above = shadowNeighbour(Sub, D, 1);
  runDiamonds(Sub, D, Slab->Ranks, Threads, First, Count, Stats);
  Tallest = D.Height > Tallest.Height ? D : Tallest;
  return true;
}

} // namespace
} // namespace stencilc::runtime::mpi

stencilc_executor *stencilc_open_slabs(const stencilc_region *Region) {
  using namespace stencilc::runtime;
  return new mpi::SlabExecutor(*Region);
}
