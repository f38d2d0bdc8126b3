// A visit to a loop that exchanges halos, on each of its ranks.
//
// A rank that sweeps makes the same exchanges as one that runs the loop as
// written, so the two can mix. Diamonds need every rank, so the ranks vote at
// each call of the entry, also where their own guards fail.
#include "base/Machine.h"
#include "mpi/Archive.h"
#include "mpi/Exchanges.h"
#include "mpi/Parcel.h"

#include <utility>

namespace stencilc::runtime::mpi {
namespace {

/// Why steps are swept, as numbers that the ranks can vote on.
constexpr std::array<std::string_view, 8> Causes = {
    "",        "no-diamonds", "table-size",  "shared-element",
    "storage", "field",       "beyond-halo", "unlike-ranks"};

class SlabVisit final : public Executor {
public:
  explicit SlabVisit(const stencilc_region &Region)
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
      note(*Slab);
    if (!Votes || !Slab)
      return Steps;
    std::array<Int, 3> Ballot = {-Steps, settings().Verify, !settings().Verify};
    vote(Ballot);
    if (Ballot[1] && Ballot[2])
      fail("STENCILC_VERIFY is set on some ranks only; pass it with mpirun -x");
    // A rank that will not be back leaves the others to sweep.
    Votes = Ballot[0] <= 0;
    if (Ballot[0] >= 0)
      Untiled = "as-written";
    Together = Ballot[0] < -1;
    return Votes && Steps > 0 ? std::max(1LL, -Ballot[0]) : Steps;
  }

  /// With no neighbour the exchanges do nothing, and any strategy will do.
  bool accepts(const Batch &) override {
    return !Region.mpi->slab || (Slab && (Size > 1 || Slab->Periodic));
  }

  bool acquire(Batch &Next) override {
    Now = &Next;
    return true;
  }

  Int run(Range Steps) override {
    Int Count = Steps.size();
    if (Votes && Together && tile(Steps.Lo, Count)) {
      Tiled += Count;
      return Count;
    }
    for (Int Step = Steps.Lo; Step < Steps.Lo + Count; ++Step)
      sweepStep(Step, nullptr);
    return Count;
  }

  bool reduce(Int Step, stencilc_value *Reduced) override {
    Region.control.reset(&Now->Inst.Block, Step, Reduced);
    sweepStep(Step, Reduced);
    return true;
  }

  void finish(Record &Log) override {
    Log.Ranks = " ranks=" + std::to_string(Size) +
                " rank=" + std::to_string(Rank) +
                " rows=" + std::to_string(Rows);
    if (Tiled + Swept + Folded == 0)
      return;
    Log.Steps[tiling::distributedStrategy()] += Tiled;
    Log.Steps[tiling::Sweep] += Swept + Folded;
    const bool MostlyTiled = Tiled > Swept + Folded;
    Log.Longest = configurationOf(MostlyTiled ? Used : Diamonds(), 0, Threads);
    Log.Ranks += describe(Spent);
    if (!MostlyTiled)
      Log.Ranks += " not-tiled=" + std::string(Untiled);
  }

private:
  /// The slab may be gone by the time of the log.
  void note(const stencilc_slab &Of) {
    Rank = Of.Ranks.Rank;
    Size = Of.Ranks.Size;
    Rows = Of.Rows;
    Threads = std::min(Of.Ranks.Threads, Region.threads.max_threads());
  }

  void vote(std::span<Int> Ballot) const;
  void sweepStep(Int Step, stencilc_value *Reduced);
  const char *prepare(Job &J, Fields &Found, Diamonds &D) const;
  bool tile(Int First, Int &Count);
  std::unique_ptr<View> meet(Territory &T, const Diamonds &D, int Side);

  const stencilc_region &Region;
  const std::vector<Operation> Operations;
  bool Votes;
  bool Together = false; ///< All the ranks run this chunk's several steps.
  const stencilc_slab *Slab = nullptr;
  const Batch *Now = nullptr;

  int Rank = 0, Size = 1, Threads = 1;
  Int Rows = 0, Tiled = 0, Swept = 0, Folded = 0;
  std::string_view Untiled = Causes[1];
  Diamonds Used;
  Tally Spent;
};

/// A neighbour sends a halo only once every rank has voted, unless it runs a
/// loop that does not vote. Then the vote would never end.
void SlabVisit::vote(std::span<Int> Ballot) const {
  constexpr double LongestAfterHalo = 10;
  Pending Voting;
  MPI_Iallreduce(MPI_IN_PLACE, Ballot.data(), Ballot.size(), MPI_LONG_LONG,
                 MPI_MAX, Slab->Ranks.Ranks, Voting.add());
  double Quiet = secondsNow(), Looked = Quiet;
  for (Patience Waiting; !Voting.done(); Waiting.pause()) {
    int HasHalo = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, Halo, Slab->Ranks.Ranks, &HasHalo,
               MPI_STATUS_IGNORE);
    // Time for which the job was suspended does not count.
    const double Before = std::exchange(Looked, secondsNow());
    if (!HasHalo || Looked - Before > 1)
      Quiet = Looked;
    if (Looked - Quiet > LongestAfterHalo)
      fail(std::string(Region.file) + ":" + std::to_string(Region.line) +
           ": a neighbour exchanges halos in a loop that cannot be tiled with "
           "this one; run the same marked loop on every rank");
  }
}

void SlabVisit::sweepStep(Int Step, stencilc_value *Reduced) {
  const Instance &Inst = Now->Inst;
  std::array<stencilc_exchange, STENCILC_MAX_EXCHANGES> Calls;
  Region.mpi->exchanges(&Inst.Block, Step, Calls.data());
  for (const auto [Stage, Exchange] : Operations) {
    if (Stage >= 0) {
      const Stopwatch Timing(Spent.Computing, Threads);
      runStage(Inst, Stage, Step, 0, Everything,
               {std::min(Threads, Now->Chosen.Sweep.Threads),
                shapeOf(Now->Chosen.Sweep).Block},
               Reduced, Inst.Kernels.Stages[Stage]);
    } else if (const stencilc_exchange &Call = Calls[Exchange]; Call.field) {
      const Stopwatch Timing(Spent.Communicating, Threads);
      const auto *Of = static_cast<const stencilc_slab *>(Call.slab);
      exchangeHalos(Of, Call.field, Call.row_bytes, Spent);
      note(*Of);
    }
  }
  ++(Reduced ? Folded : Swept);
}

/// This rank's own part of the decision. Returns one of the causes, or null.
const char *SlabVisit::prepare(Job &J, Fields &Found, Diamonds &D) const {
  D = predictDiamonds(*Now, 0, Slab->Ranks);
  if (!D.Height)
    return "no-diamonds";
  if (const char *Cause = describeJob(Now->Inst, Now->Steps, 0, J))
    return Cause;
  if (!findFields(Now->Inst, Now->Steps, *Slab, J, Found))
    return "field";
  const Range Held = widened(Found.Rows, Slab->Halo);
  for (const Box &Hull : J.Hulls)
    if (!isEmpty(Hull) && ((Slab->neighbour(0) >= 0 && Hull.lo[0] < Held.Lo) ||
                           (Slab->neighbour(1) >= 0 && Hull.hi[0] > Held.Hi)))
      return "beyond-halo";
  return nullptr;
}

/// What must be alike on all ranks for one to copy another's halos.
Int signatureOf(const Job &J, Fields Found, int Buffers) {
  std::vector<Int> Values = {static_cast<Int>(J.Id)};
  for (const Storage &Field : std::span(J.Storages).subspan(Buffers))
    Values.insert(Values.end(),
                  {Field.ElementSize, Field.Reach.lo[1], Field.Reach.hi[1],
                   Field.Reach.lo[2], Field.Reach.hi[2]});
  return std::hash<std::string>()(Archive::save(Values) +
                                  Archive::save(Found.Exchanged)) /
         2;
}

struct Introduction {
  Job Own;
  Range Rows;
  template <typename Archive> void serialize(Archive &A) { A(Own, Rows); }
};

/// Sends this rank's side of a zone to the neighbour opposite `Side`, and makes
/// a view of what the neighbour on `Side` sends.
std::unique_ptr<View> SlabVisit::meet(Territory &T, const Diamonds &D,
                                      int Side) {
  const int From = T.Seams[Side].Peer, To = T.Seams[!Side].Peer;
  MPI_Comm Ranks = Slab->Ranks.Ranks;
  auto Pass = [&](const void *Out, Int OutBytes, void *In, Int InBytes) {
    const Stopwatch Timing(Spent.Communicating, Threads);
    Pending Moving;
    if (To >= 0)
      Moving.send(Ranks, To, Bulk, Out, OutBytes);
    if (From >= 0)
      Moving.receive(Ranks, From, Bulk, In, InBytes);
    Moving.wait();
  };
  Introduction Mine{T.Own.J, T.Rows};
  const std::string Out = Archive::save(Mine);
  Int OutBytes = Out.size(), InBytes = 0;
  Pass(&OutBytes, sizeof OutBytes, &InBytes, sizeof InBytes);
  std::string In(InBytes, 0);
  Pass(Out.data(), OutBytes, In.data(), InBytes);

  std::vector<Transfer> Halves;
  auto AddHalf = [&](int Peer, bool Sends, const Job &J, Range Of) {
    RowSet Zone;
    Zone.add(D.zoneAt(Side ? Of.Lo : Of.Hi));
    Parcel &Half = Halves.emplace_back(Transfer{Peer, Bulk, Sends}).Contents;
    for (int Number = 0; Number < Region.buffer_count; ++Number)
      Half.addNeeded(J, Number, Zone);
    // The first tile's message will bring the upper rank's side of the fields.
    for (int Number = Region.buffer_count;
         Side == 0 && Number < std::ssize(J.Storages); ++Number)
      Half.add(J, Number, J.Storages[Number].Reach, Zone.hull(), {0, 1});
  };
  std::unique_ptr<View> Beyond;
  if (To >= 0)
    AddHalf(To, true, T.Own.J, T.Rows);
  if (From >= 0) {
    auto [Theirs, Held] = Archive::load<Introduction>(std::move(In));
    Beyond = std::make_unique<View>(Region, std::move(Theirs), Mirrors());
    T.Seams[Side] = {From, Beyond.get(),
                     Side ? T.Rows.Hi - Held.Lo : T.Rows.Lo - Held.Hi};
    AddHalf(From, false, Beyond->J, Held);
  }
  Courier(Region, Ranks, Threads).trade(Halves, Spent);
  return Beyond;
}

/// Lowers `Count` to what every rank was asked for, and computes those steps in
/// diamonds if every rank can.
bool SlabVisit::tile(Int First, Int &Count) {
  Job J;
  Fields Found;
  Diamonds D;
  const char *Cause = Slab->Thinnest > 0 ? prepare(J, Found, D) : nullptr;
  const bool Ready = !Cause && Slab->Thinnest > 0;
  const Int Signature = Ready ? signatureOf(J, Found, Region.buffer_count) : 0;
  std::array<Int, 8> Ballot = {
      -Count,
      Cause ? std::ranges::find(Causes, Cause) - Causes.begin() : 0,
      Signature,
      -Signature,
      -D.Height,
      -D.Spacing,
      Ready ? reachOf(J) : 0,
      Now->Asked.Tile[0] || Now->Asked.Tile[1]};
  maximize(Slab->Ranks.Ranks, Ballot.data(), Ballot.size());
  const auto [Fewest, Worst, Most, Least, Lowest, Narrowest, Reach, Fixed] =
      Ballot;
  Count = -Fewest;
  Untiled = Worst            ? Causes[Worst]
            : Most != -Least ? Causes.back()
                             : "thin-slab";
  if (Worst || Most != -Least || Slab->Thinnest == 0 || Count < 2)
    return false;

  const View Own(Region, std::move(J));
  Territory T{Own,
              Found.Rows,
              {Seam{Slab->neighbour(0)}, Seam{Slab->neighbour(1)}},
              Operations,
              Found.Exchanged,
              Slab->Halo};
  const Faces Along = agreeOnFaces(T, Slab->Ranks);
  if (!Along.Rising[0].Slope || !Along.Falling.Slope)
    Untiled = Causes[1];
  D.Height = -Lowest;
  D.Spacing = -Narrowest;
  // The points in a halo must fall to the tiles at the seam.
  fitDiamonds(D, Along, 0, Reach + Slab->Halo, Slab->Thinnest, Fixed);
  if (!D.Height)
    return false;
  D.levelFor(Count);
  const auto Below = meet(T, D, 0), Above = meet(T, D, 1);
  runDiamonds(T, D, Slab->Ranks, Threads, First, Count, Spent);
  Used = D.Height > Used.Height ? D : Used;
  return true;
}

} // namespace
} // namespace stencilc::runtime::mpi

stencilc_executor *stencilc_open_slabs(const stencilc_region *Region) {
  using namespace stencilc::runtime;
  return new mpi::SlabVisit(*Region);
}
