// Rank 0's side of a spread region: whether and how to divide it, and when its
// data must move.
#include "base/Machine.h"
#include "core/Effects.h"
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
  static const Policy Read = [] {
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
  return Read;
}

/// The first axis along which the points of the largest stage are independent,
/// unless another carries diamonds; or -1.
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

class Leader final : public Executor {
public:
  explicit Leader(const stencilc_region &Region) : Region(Region) {}
  ~Leader() override { close(); }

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
      expose(Steps == 0);
    return Steps;
  }

  bool isStepwise() const override { return true; }

  bool accepts(const Batch &Next) override {
    const char *Cause = Next.SkippedBy ? Next.SkippedBy->Name : obstacle();
    // If it is passed over in spite of this, that is for its cost.
    Stayed = Cause ? Cause : "small";
    if (Cause)
      expose(Next.Steps < Next.Limit);
    return !Cause;
  }

  /// Steps stay where their data is.
  double cost(const Batch &Next) const override {
    if (Away || insists())
      return 0;
    const double Gain = obstacle() ? 0 : gain(Next);
    return Gain > 1 ? Next.Chosen.StepSeconds / Gain : INFINITY;
  }

  bool acquire(Batch &Next) override {
    Now = &Next;
    const char *Cause = load(Next);
    if (Cause) {
      Stayed = Cause;
      expose(Next.Steps < Next.Limit);
    }
    return !Cause;
  }

  Int run(Range Steps) override {
    const Int Count = Steps.size();
    giveOrder({Order::Compute, Steps.Lo, Count});
    Mine->compute(Steps.Lo, Count);
    (Mine->Plan.Tiles.Height && Count > 1 ? Tiled : Swept) += Count;
    return Count;
  }

  bool reduce(Int Step, stencilc_value *Reduced) override {
    Order Next{Order::Fold, Step};
    Region.control.reset(&Now->Inst.Block, Step, Next.Reduced.data());
    giveOrder(Next);
    Mine->fold(Step, Next.Reduced.data());
    std::copy_n(Next.Reduced.begin(), Region.reduction_count, Reduced);
    ++Folded;
    return true;
  }

  void release(Int Steps, const stencilc_value *Reduced) override {
    const stencilc_host_access Access = Region.mpi->host_access;
    const bool HostRuns = hostRunsAfter(Now->Inst, Steps - 1, Reduced);
    if (Steps == Now->Limit || settings().Verify ||
        Access == STENCILC_HOST_ALWAYS ||
        (Access == STENCILC_HOST_AT_SYNC_POINTS && HostRuns))
      expose(Steps < Now->Limit);
    rest();
  }

  bool holdsResults() const override { return Away; }
  void synchronize() override { expose(true); }

  void finish(Record &Log) override;

private:
  /// Why the region stays here whatever its size.
  const char *obstacle() const {
    if (!world())
      return programUsesMpi() ? "own-mpi" : "one-rank";
    if (world()->Size == 1)
      return "one-rank";
    if (policy() == Policy::Never)
      return "asked";
    return isRegistered(Region) ? nullptr : "library";
  }

  double gain(const Batch &Next) const;
  Division divide(const Batch &Next, const Job &J) const;
  const char *load(const Batch &Next);
  std::vector<int> keptStorages(const Job &Next) const;
  void expose(bool WillReturn);
  void close();

  const stencilc_region &Region;
  std::unique_ptr<Share> Mine; ///< While the ranks are engaged.
  const Batch *Now = nullptr;
  bool Away = false;    ///< The other ranks hold results that this one lacks.
  bool Exposed = false; ///< The arrays may have changed since they were sent.
  /// By storage and rank, a hash of what that rank holds, where it is known.
  std::map<std::pair<int, int>, size_t> Held;

  const char *Stayed = nullptr;
  Division Used;
  Configuration Sizes;
  Tally Total;
  Int Tiled = 0, Swept = 0, Folded = 0, Scattered = 0, Gathered = 0;
};

/// The time on this rank over that on all of them, by round figures for a
/// network.
double Leader::gain(const Batch &Next) const {
  constexpr double BytesASecond = 5e9, Latency = 10e-6, StartUp = 200e-6;
  const Cluster &All = *world();
  const Instance &Inst = Next.Inst;
  double Moved = 0;
  for (int Buffer = 0; Buffer < Region.buffer_count; ++Buffer) {
    const stencilc_buffer &B = Region.buffers[Buffer];
    Moved += pointsIn(Inst.Footprints[Buffer]) * B.element_size *
             (B.written ? 2 : 1) * (B.by_step ? Next.Steps : 1);
  }
  const bool StaysAway = Region.mpi->host_access == STENCILC_HOST_NEVER;
  const double Steps = StaysAway ? Next.Limit : Next.Steps;
  const double Remote =
      1 - All.Speeds[0] / std::reduce(All.Speeds.begin(), All.Speeds.end());
  const double Alone =
      Next.Chosen.StepSeconds * std::max(1, Next.Asked.Threads / All.Threads);
  const bool Sweeps =
      Region.convergence.stops || !canRun(Inst, tiling::distributedStrategy());
  const double Waiting = Sweeps ? Latency * Region.stage_count : Latency / 8;
  return Alone * Steps /
         ((Alone * (1 - Remote) + Waiting) * Steps + StartUp +
          Moved * Remote / BytesASecond);
}

Division Leader::divide(const Batch &Next, const Job &J) const {
  const Instance &Inst = Next.Inst;
  Division D{.Wraps =
                 Region.tiling.least_period[J.Axis] && hyperplanesHold(Inst),
             .Tiles = predictDiamonds(Next, J.Axis, *world()),
             .Sweep = shapeOf(Next.Chosen.Sweep)};
  const Range Rows =
      rangeOf(D.Wraps ? Inst.Space.Periods : Inst.Space.Hull, J.Axis);
  D.Firsts =
      divideRows(Rows.size(), Inst.Radius[J.Axis], D.Wraps, world()->Speeds);
  Int Thinnest = Unbounded;
  for (int Rank = 0; Rank < world()->Size; ++Rank)
    Thinnest = std::min(Thinnest, D.slabOf(Rank).size());
  for (Int &First : D.Firsts)
    First += Rows.Lo;
  fitDiamonds(D.Tiles, facesOf(Inst, J.Axis), J.Axis, reachOf(J), Thinnest,
              Next.Asked.Tile[0] || Next.Asked.Tile[1 + J.Axis]);
  return D;
}

/// Buffers trade places between chunks, so a storage is known by its address.
std::vector<int> Leader::keptStorages(const Job &Next) const {
  std::vector<int> Kept(Next.Storages.size(), -1);
  if (!Mine->Own || !haveSameShape(Mine->Own->J, Next))
    return Kept;
  const std::vector<Storage> &Old = Mine->Own->J.Storages;
  for (size_t Number = 0; Number < Kept.size(); ++Number)
    for (const std::vector<int> &Phase : Next.Phases)
      if (Old[Phase[Number]] == Next.Storages[Number] &&
          std::ranges::count(Kept, Phase[Number]) == 0 && Kept[Number] < 0)
        Kept[Number] = Phase[Number];
  return Kept;
}

/// Gives the ranks the chunk's job, and the data that they lack. Returns why it
/// cannot, or null.
const char *Leader::load(const Batch &Next) {
  const int Axis = axisToDivide(Next.Inst);
  if (Axis < 0)
    return "order";
  Loading L;
  if (const char *Cause = describeJob(Next.Inst, Next.Steps, Axis, L.Next))
    return Cause;
  if (!Mine && !engageWorld())
    return "busy";
  const Cluster &All = *world();
  if (!Mine)
    Mine = std::make_unique<Share>(Region, All,
                                   std::min(All.Threads, Next.Asked.Threads));
  L.Kept = keptStorages(L.Next);
  const bool Same = Mine->Own && haveSameShape(Mine->Own->J, L.Next);
  for (size_t Number = 0; Number < L.Kept.size(); ++Number)
    if (!Same || (L.Kept[Number] < 0 && L.Next.Storages[Number].isWritten()))
      expose(Same);
  Mine->Plan = L.Plan = Same ? Mine->Plan : divide(Next, L.Next);
  Mine->Own = std::make_unique<View>(Region, L.Next);

  const auto Before = std::exchange(Held, {});
  L.Sent.resize(All.Size);
  for (int Rank = 1; Rank < All.Size; ++Rank)
    for (int Number = 0; Number < std::ssize(L.Kept); ++Number) {
      // The loop may assign by name a scalar that the kernels point to.
      const Storage &S = L.Next.Storages[Number];
      const auto Known = Before.find({L.Kept[Number], Rank});
      const bool Has = L.Kept[Number] >= 0 &&
                       ((!Exposed && !S.isScalar()) ||
                        (Known != Before.end() &&
                         Known->second == Mine->Post.fingerprint(
                                              Mine->neededBy(Rank, Number))));
      L.Sent[Rank].push_back(!Has);
      if (Has && Known != Before.end() && !S.isWritten())
        Held[{Number, Rank}] = Known->second;
    }
  std::string Bytes = Archive::save(L);
  giveOrder({Order::Load, 0, std::ssize(Bytes)});
  broadcast(All.Ranks, 0, Bytes.data(), Bytes.size());
  for (int Rank = 1; Rank < All.Size; ++Rank)
    for (size_t Number = 0; Number < L.Kept.size(); ++Number)
      if (L.Sent[Rank][Number])
        Scattered += Mine->scatter(Rank, Number);
  Away = true;
  Exposed = false;
  Used = L.Plan;
  return nullptr;
}

/// Lets the program look at the arrays. If the loop goes on, hashes will show
/// which parts it has changed.
void Leader::expose(bool WillReturn) {
  Exposed = true;
  if (!std::exchange(Away, false))
    return;
  giveOrder({Order::Gather});
  Gathered += Mine->gather();
  for (const Effects &Each : fromAll(world()->Ranks, Effects()))
    raisedHere().merge(Each);
  rest();
  for (int Rank = 1; Rank < world()->Size && WillReturn; ++Rank)
    for (int Number = 0; Number < Region.buffer_count; ++Number)
      if (!Held.contains({Number, Rank}))
        Held[{Number, Rank}] =
            Mine->Post.fingerprint(Mine->neededBy(Rank, Number));
}

void Leader::close() {
  if (!Mine || !world())
    return;
  expose(false);
  giveOrder({Order::Close});
  for (const Tally &Each : fromAll(world()->Ranks, Mine->Spent))
    Total += Each;
  rest();
  Sizes = configurationOf(Mine->Tallest, Mine->Own->J.Axis, Mine->Threads);
  Mine.reset();
  releaseWorld();
}

void Leader::finish(Record &Log) {
  close();
  if (Tiled + Swept + Folded == 0) {
    const char *Cause = Stayed ? Stayed : obstacle() ? obstacle() : Log.Reason;
    Log.Ranks = std::string(" ranks=1 not-spread=") + (Cause ? Cause : "small");
    return;
  }
  Log.Steps[tiling::distributedStrategy()] += Tiled;
  Log.Steps[tiling::Sweep] += Swept + Folded;
  Log.Longest =
      Tiled > Swept + Folded ? Sizes : configurationOf({}, 0, Sizes.Threads);
  Log.Times = {};
  const int Size = Used.Firsts.size() - 1;
  Log.Ranks = " ranks=" + std::to_string(Size);
  for (int Rank = 0; Rank < Size; ++Rank)
    Log.Ranks +=
        (Rank ? "," : " rows=") + std::to_string(Used.slabOf(Rank).size());
  Log.Ranks += describe(Total) + " scattered=" + std::to_string(Scattered) +
               " gathered=" + std::to_string(Gathered);
}

} // namespace
} // namespace stencilc::runtime::mpi

stencilc_executor *stencilc_open_spread(const stencilc_region *Region) {
  using namespace stencilc::runtime;
  return new mpi::Leader(*Region);
}
