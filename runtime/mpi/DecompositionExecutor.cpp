// Rank 0's side of a domain decomposition, in a program that does not use MPI
// itself: whether and how to decompose a region, and when its data must move.
#include "base/Machine.h"
#include "core/Effects.h"
#include "executor/Reasons.h"
#include "mpi/Archive.h"
#include "mpi/World.h"

#include <cmath>
#include <cstdio>
#include <map>
#include <numeric>
#include <unistd.h>
#include <utility>

namespace stencilc::runtime::mpi {
namespace {

enum class Policy { Auto, Always, Never };

Policy policy() {
  static const Policy Chosen = [] {
    const char *Text = std::getenv("STENCILC_SPREAD");
    const std::string Word = Text ? Text : "";
    if (Word == "always" || Word == "1")
      return Policy::Always;
    if (Word == "never" || Word == "0")
      return Policy::Never;
    if (!Word.empty() && Word != "auto")
      std::fprintf(stderr,
                   "stencilc: warning: ignoring STENCILC_SPREAD=%s: expected "
                   "auto, always or never\n",
                   Text);
    return Policy::Auto;
  }();
  return Chosen;
}

/// The axis that has diamonds; or else the first along which the points of the
/// largest stage are independent; or -1.
int axisToDivide(const Instance &Inst) {
  if (const int Axis = diamondAxis(Inst); Axis >= 0)
    return Axis;
  int Largest = 0;
  for (int Stage = 1; Stage < Inst.Region->stage_count; ++Stage)
    if (pointsIn(Inst, Stage, 0) > pointsIn(Inst, Largest, 0))
      Largest = Stage;
  for (int Axis = 0; Axis < Inst.Region->axes; ++Axis)
    if (Inst.stages()[Largest].parallel_axes >> Axis & 1)
      return Axis;
  return -1;
}

class DecompositionExecutor final : public Executor {
public:
  explicit DecompositionExecutor(const stencilc_region &Region)
      : Region(Region) {}
  ~DecompositionExecutor() override { close(); }

  bool insists() const override {
    return world() && world()->Size > 1 && policy() == Policy::Always;
  }

  int threads(int Most) const override {
    if (world() || threadsAreFixed() || launchedRanksOnNode() < 2)
      return Most;
    return std::clamp<int>(
        sysconf(_SC_NPROCESSORS_ONLN) / launchedRanksOnNode(), 1, Most);
  }

  std::optional<Int> agree(const stencilc_value *, Int Steps) override {
    if (Steps <= 0)
      gatherForHost(Steps == 0);
    return Steps;
  }

  bool isStepwise() const override { return true; }

  bool accepts(const Batch &Next) override {
    const char *Cause =
        Next.SkippedBy ? Next.SkippedBy->Name : whyNotApplicable();
    // If it accepts and still does not get the batch, the cause is its cost.
    WhyNotDecomposed = Cause ? Cause : "small";
    if (Cause)
      gatherForHost(Next.Steps < Next.Limit);
    return !Cause;
  }

  /// Once the other ranks hold the results, later batches stay with them.
  double cost(const Batch &Next) const override {
    if (ResultsAreRemote || insists())
      return 0;
    const double Speedup = whyNotApplicable() ? 0 : speedup(Next);
    return Speedup > 1 ? Next.Chosen.StepSeconds / Speedup : INFINITY;
  }

  bool acquire(Batch &Next) override {
    Current = &Next;
    const char *Cause = load(Next);
    if (Cause) {
      WhyNotDecomposed = Cause;
      gatherForHost(Next.Steps < Next.Limit);
    }
    return !Cause;
  }

  Int run(Range Steps) override {
    const Int Count = Steps.size();
    sendCommand({Command::Compute, Steps.Lo, Count});
    Worker->compute(Steps.Lo, Count);
    (Worker->Plan.Tiles.Height && Count > 1 ? Tiled : Swept) += Count;
    return Count;
  }

  bool reduce(Int Step, stencilc_value *Reduced) override {
    Command Next{Command::Reduce, Step};
    Region.control.reset(&Current->Inst.Block, Step, Next.Reduced.data());
    sendCommand(Next);
    Worker->reduce(Step, Next.Reduced.data());
    std::copy_n(Next.Reduced.begin(), Region.reduction_count, Reduced);
    ++Reducing;
    return true;
  }

  void release(Int Steps, const stencilc_value *Reduced) override {
    const stencilc_host_access Access = Region.mpi->host_access;
    const bool HostRuns = hostRunsAfter(Current->Inst, Steps - 1, Reduced);
    if (Steps == Current->Limit || settings().Verify ||
        Access == STENCILC_HOST_ALWAYS ||
        (Access == STENCILC_HOST_AT_SYNC_POINTS && HostRuns))
      gatherForHost(Steps < Current->Limit);
    endCommands();
  }

  bool holdsResults() const override { return ResultsAreRemote; }
  void synchronize() override { gatherForHost(true); }

  void finish(Record &Log) override;

private:
  /// Why the region must stay on rank 0 whatever its size; or null.
  const char *whyNotApplicable() const {
    if (!world())
      return programUsesMpi() ? "own-mpi" : "one-rank";
    if (world()->Size == 1)
      return "one-rank";
    if (policy() == Policy::Never)
      return "asked";
    return isRegistered(Region) ? nullptr : "library";
  }

  double speedup(const Batch &Next) const;
  Decomposition decompose(const Batch &Next, const Job &J) const;
  const char *load(const Batch &Next);
  std::vector<int> keptStorages(const Job &Next) const;
  void gatherForHost(bool WillReturn);
  void close();

  const stencilc_region &Region;
  std::unique_ptr<RankWorker> Worker; ///< Set while this has the ranks.
  const Batch *Current = nullptr;
  /// The other ranks hold results that rank 0 lacks.
  bool ResultsAreRemote = false;
  /// The arrays may differ from what was sent.
  bool HostMayHaveWritten = false;
  /// By storage and rank, a hash of what that rank holds, where it is known.
  std::map<std::pair<int, int>, size_t> RemoteHashes;

  const char *WhyNotDecomposed = nullptr;
  Decomposition LastPlan;
  Configuration Sizes;
  Statistics Total;
  Int Tiled = 0, Swept = 0, Reducing = 0, Scattered = 0, Gathered = 0;
};

/// The time on this rank alone divided by the time on all ranks, estimated with
/// typical figures for a network.
double DecompositionExecutor::speedup(const Batch &Next) const {
  constexpr double BytesASecond = 5e9, Latency = 10e-6, StartUp = 200e-6;
  const Cluster &All = *world();
  const Instance &Inst = Next.Inst;
  double BytesMoved = 0;
  for (int Buffer = 0; Buffer < Region.buffer_count; ++Buffer) {
    const stencilc_buffer &B = Region.buffers[Buffer];
    BytesMoved += pointsIn(Inst.Footprints[Buffer]) * B.element_size *
                  (B.written ? 2 : 1) * (B.by_step ? Next.Steps : 1);
  }
  const bool StaysRemote = Region.mpi->host_access == STENCILC_HOST_NEVER;
  const double Steps = StaysRemote ? Next.Limit : Next.Steps;
  const double RemoteFraction =
      1 - All.Speeds[0] / std::reduce(All.Speeds.begin(), All.Speeds.end());
  const double LocalSeconds =
      Next.Chosen.StepSeconds * std::max(1, Next.Asked.Threads / All.Threads);
  const bool Sweeps =
      Region.convergence.stops || !canRun(Inst, tiling::distributedStrategy());
  const double Waiting = Sweeps ? Latency * Region.stage_count : Latency / 8;
  return LocalSeconds * Steps /
         ((LocalSeconds * (1 - RemoteFraction) + Waiting) * Steps + StartUp +
          BytesMoved * RemoteFraction / BytesASecond);
}

Decomposition DecompositionExecutor::decompose(const Batch &Next,
                                               const Job &J) const {
  const Instance &Inst = Next.Inst;
  Decomposition D{.Periodic = Region.tiling.least_period[J.Axis] &&
                              hyperplanesHold(Inst),
                  .Tiles = predictDiamonds(Next, J.Axis, *world()),
                  .Sweep = shapeOf(Next.Chosen.Sweep)};
  const Range Rows =
      rangeOf(D.Periodic ? Inst.Space.Periods : Inst.Space.Hull, J.Axis);
  D.Firsts =
      divideRows(Rows.size(), Inst.Radius[J.Axis], D.Periodic, world()->Speeds);
  Int Thinnest = Unbounded;
  for (int Rank = 0; Rank < world()->Size; ++Rank)
    Thinnest = std::min(Thinnest, D.slabOf(Rank).size());
  for (Int &First : D.Firsts)
    First += Rows.Lo;
  fitDiamonds(D.Tiles, Inst.Space.Hyperplanes,
              {J.Axis, Region.stage_count, radiusOf(J), Thinnest,
               Next.Asked.Tile[0] || Next.Asked.Tile[1 + J.Axis]});
  return D;
}

/// For each storage of the next job, its number in the current job, or -1.
/// Buffers rotate between batches, so a storage is recognised by its address.
std::vector<int> DecompositionExecutor::keptStorages(const Job &Next) const {
  std::vector<int> Kept(Next.Storages.size(), -1);
  if (!Worker->Own || !haveSameShape(Worker->Own->J, Next))
    return Kept;
  const std::vector<Storage> &Old = Worker->Own->J.Storages;
  for (size_t Number = 0; Number < Kept.size(); ++Number)
    for (const std::vector<int> &Phase : Next.Rotation)
      if (Old[Phase[Number]] == Next.Storages[Number] &&
          std::ranges::count(Kept, Phase[Number]) == 0 && Kept[Number] < 0)
        Kept[Number] = Phase[Number];
  return Kept;
}

/// Sends the ranks the batch's job, and the data that they lack. Returns why it
/// cannot, or null.
const char *DecompositionExecutor::load(const Batch &Next) {
  const int Axis = axisToDivide(Next.Inst);
  if (Axis < 0)
    return "order";
  JobUpdate Update;
  if (const char *Cause = describeJob(Next.Inst, Next.Steps, Axis, Update.Next))
    return Cause;
  if (!Worker && !acquireWorld())
    return "busy";
  const Cluster &All = *world();
  if (!Worker)
    Worker = std::make_unique<RankWorker>(
        Region, All, std::min(All.Threads, Next.Asked.Threads));
  Update.Kept = keptStorages(Update.Next);
  const bool SameShape =
      Worker->Own && haveSameShape(Worker->Own->J, Update.Next);
  for (size_t Number = 0; Number < Update.Kept.size(); ++Number)
    if (!SameShape ||
        (Update.Kept[Number] < 0 && Update.Next.Storages[Number].isWritten()))
      gatherForHost(SameShape);
  Worker->Plan = Update.Plan =
      SameShape ? Worker->Plan : decompose(Next, Update.Next);
  Worker->Own = std::make_unique<BoundJob>(Region, Update.Next);

  const auto Before = std::exchange(RemoteHashes, {});
  Update.Sent.resize(All.Size);
  for (int Rank = 1; Rank < All.Size; ++Rank)
    for (int Number = 0; Number < std::ssize(Update.Kept); ++Number) {
      // A scalar that the kernels read through a pointer may be assigned by
      // name in the loop, so its hash is compared even if no host code has run.
      const Storage &S = Update.Next.Storages[Number];
      const auto Known = Before.find({Update.Kept[Number], Rank});
      const bool IsCurrent =
          Update.Kept[Number] >= 0 &&
          ((!HostMayHaveWritten && !S.isScalar()) ||
           (Known != Before.end() &&
            Known->second ==
                Worker->Exchanger.fingerprint(Worker->neededBy(Rank, Number))));
      Update.Sent[Rank].push_back(!IsCurrent);
      if (IsCurrent && Known != Before.end() && !S.isWritten())
        RemoteHashes[{Number, Rank}] = Known->second;
    }
  std::string Bytes = Archive::save(Update);
  sendCommand({Command::Load, 0, std::ssize(Bytes)});
  broadcast(All.Ranks, 0, Bytes.data(), Bytes.size());
  for (int Rank = 1; Rank < All.Size; ++Rank)
    for (size_t Number = 0; Number < Update.Kept.size(); ++Number)
      if (Update.Sent[Rank][Number])
        Scattered += Worker->scatter(Rank, Number);
  ResultsAreRemote = true;
  HostMayHaveWritten = false;
  LastPlan = Update.Plan;
  return nullptr;
}

/// Gathers the results so that host code may access the arrays. If the loop
/// will go on, it also keeps hashes, which later show the parts that host code
/// changed.
void DecompositionExecutor::gatherForHost(bool WillReturn) {
  HostMayHaveWritten = true;
  if (!std::exchange(ResultsAreRemote, false))
    return;
  sendCommand({Command::Gather});
  Gathered += Worker->gather();
  for (const Effects &Each : allGather(world()->Ranks, Effects()))
    raisedHere().merge(Each);
  endCommands();
  for (int Rank = 1; Rank < world()->Size && WillReturn; ++Rank)
    for (int Number = 0; Number < Region.buffer_count; ++Number)
      if (!RemoteHashes.contains({Number, Rank}))
        RemoteHashes[{Number, Rank}] =
            Worker->Exchanger.fingerprint(Worker->neededBy(Rank, Number));
}

void DecompositionExecutor::close() {
  if (!Worker || !world())
    return;
  gatherForHost(false);
  sendCommand({Command::Close});
  for (const Statistics &Each : allGather(world()->Ranks, Worker->Stats))
    Total += Each;
  endCommands();
  Sizes =
      configurationOf(Worker->Tallest, Worker->Own->J.Axis, Worker->Threads);
  Worker.reset();
  releaseWorld();
}

void DecompositionExecutor::finish(Record &Log) {
  close();
  if (Tiled + Swept + Reducing == 0) {
    const char *Cause = WhyNotDecomposed     ? WhyNotDecomposed
                        : whyNotApplicable() ? whyNotApplicable()
                                             : Log.Reason;
    Log.Ranks = " ranks=1 not-spread=";
    Log.Ranks += wordOf(Cause ? Cause : "small");
    return;
  }
  Log.Steps[tiling::distributedStrategy()] += Tiled;
  Log.Steps[tiling::Sweep] += Swept + Reducing;
  Log.Longest =
      Tiled > Swept + Reducing ? Sizes : configurationOf({}, 0, Sizes.Threads);
  Log.Times = {};
  const int Size = LastPlan.Firsts.size() - 1;
  Log.Ranks = " ranks=" + std::to_string(Size);
  for (int Rank = 0; Rank < Size; ++Rank)
    Log.Ranks +=
        (Rank ? "," : " rows=") + std::to_string(LastPlan.slabOf(Rank).size());
  Log.Ranks += describe(Total) + " scattered=" + std::to_string(Scattered) +
               " gathered=" + std::to_string(Gathered);
}

} // namespace
} // namespace stencilc::runtime::mpi

stencilc_executor *stencilc_open_decomposed(const stencilc_region *Region) {
  using namespace stencilc::runtime;
  return new mpi::DecompositionExecutor(*Region);
}
