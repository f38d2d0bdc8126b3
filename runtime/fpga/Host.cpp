// The host's side of a run: it copies each slab to its device, hands out the
// jobs, and copies the results back.
#include "core/Signals.h"
#include "executor/Executor.h"
#include "fpga/Job.h"
#include "fpga/Schedule.h"
#include "fpga/Simulator.h"

#include <cfenv>
#include <charconv>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <optional>
#include <utility>

namespace stencilc::fpga {
namespace {

using namespace runtime;

std::optional<int> readSetting(const char *Name, int Least, int Most) {
  const char *Text = std::getenv(Name);
  if (!Text || !*Text)
    return std::nullopt;
  int Value = 0;
  const auto [End, Error] = std::from_chars(Text, std::strchr(Text, 0), Value);
  if (Error == std::errc() && !*End && Value >= Least && Value <= Most)
    return Value;
  std::fprintf(stderr,
               "stencilc: warning: ignoring %s=%s: expected a whole number "
               "from %d to %d\n",
               Name, Text, Least, Most);
  return std::nullopt;
}

struct SimulatorSettings {
  std::optional<int> Nodes = readSetting("STENCILC_FPGA_NODES", 1, 1024);
  std::optional<int> Latency = readSetting("STENCILC_FPGA_LATENCY", 1, 1000000);
  std::optional<int> Stalls = readSetting("STENCILC_FPGA_STALLS", 0, 95);
  std::optional<int> Seed = readSetting("STENCILC_FPGA_SEED", 0, INT32_MAX);
};

const SimulatorSettings &simulatorSettings() {
  static const SimulatorSettings Read;
  return Read;
}

Design designOf(const stencilc_region &Region) {
  const stencilc_fpga &F = *Region.fpga;
  std::vector<int> Successors(Region.buffer_count);
  for (int Buffer = 0; Buffer < Region.buffer_count; ++Buffer)
    Successors[Buffer] = successorOf(Region, Buffer);
  Design D = describe(Region.axes, {F.accesses, F.accesses + F.access_count},
                      Successors);
  std::ranges::copy(F.grid, D.Grid.begin());
  D.Latency = F.latency;
  D.LinkWord = F.link_word;
  D.WeightBits.assign(F.weight_bits, F.weight_bits + F.weight_count);
  D.Nodes.assign(F.nodes, F.nodes + F.node_count);
  for (Node &N : D.Nodes)
    N.link_latency = simulatorSettings().Latency.value_or(N.link_latency);
  return D;
}

char *addressOf(const stencilc_array &Array, const stencilc_buffer &Buffer,
                const Point &X) {
  char *Place = Array.origin;
  for (int Axis = 0; Axis < MaxAxes; ++Axis) {
    Place += X[Axis] * Array.stride[Axis];
    if (Axis < Buffer.table_axes && Array.stride[Axis])
      Place = *reinterpret_cast<stencilc_row *>(Place) +
              (Axis + 1 == Buffer.table_axes ? Array.row_offset : 0);
  }
  return Place;
}

/// Copies to a device the elements that the steps load, or with `Back` copies
/// from it those that they store.
void copy(const stencilc_region &Region, const stencilc_block &Block, Int Steps,
          const Slab &S, Board &Device, bool Back) {
  const stencilc_fpga &F = *Region.fpga;
  for (const stencilc_fpga_access &A : std::span(F.accesses, F.access_count)) {
    if (static_cast<bool>(A.is_store) != Back)
      continue;
    Box Accessed = Block.domains[A.stage];
    const Box &OnDevice = Back ? S.Own : S.WithHalos;
    for (int Axis = 0; Axis < Region.axes; ++Axis) {
      Accessed.lo[Axis] += A.offset[Axis];
      Accessed.hi[Axis] += A.offset[Axis];
      clip(Accessed, Axis, OnDevice.lo[Axis], OnDevice.hi[Axis]);
    }
    int Storage = A.buffer;
    for (Int Step = 0; Step < Steps && (!Step || Storage != A.buffer); ++Step) {
      Bytes &Memory = Device.Arrays[Storage];
      for (Int X0 = Accessed.lo[0]; X0 < Accessed.hi[0]; ++X0)
        for (Int X1 = Accessed.lo[1]; X1 < Accessed.hi[1]; ++X1)
          for (Int X2 = Accessed.lo[2]; X2 < Accessed.hi[2]; ++X2) {
            void *OnHost = addressOf(Block.arrays[Storage],
                                     Region.buffers[Storage], {X0, X1, X2});
            void *InDevice =
                &Memory[S.elementAt({X0, X1, X2}) * A.element_size];
            std::memcpy(Back ? OnHost : InDevice, Back ? InDevice : OnHost,
                        A.element_size);
          }
      Storage = successorOf(Region, Storage);
    }
  }
}

template <typename List, typename Projection>
std::string listOf(const List &All, Projection Part) {
  std::string Text;
  for (const auto &Each : All)
    Text.append(Text.empty() ? "" : ",").append(std::to_string(Part(Each)));
  return Text;
}

/// What an invocation has run on the cluster, for the log.
struct Statistics {
  Int Steps = 0, Cycles = 0, Predicted = 0;
  double Results = 0;
  std::string Pairs; ///< The log's key=value pairs, each after a space.
};

std::string pairsOf(const Statistics &T, std::span<const Slab> Slabs,
                    std::span<const Board> Boards) {
  char Totals[200];
  std::snprintf(Totals, sizeof Totals,
                " cycles=%lld predicted=%lld results-per-cycle=%.4g steps=%lld "
                "nodes=%zu",
                T.Cycles, T.Predicted, T.Results / T.Cycles, T.Steps,
                Slabs.size());
  return Totals + (" par=" + listOf(Slabs, [](auto &S) { return S.Par; })) +
         " slices=" +
         listOf(Slabs, [](auto &S) { return extentOf(S.Own, 0); }) +
         " busy=" + listOf(Boards, [](auto &B) { return B.Busy; }) +
         " delay=" + listOf(Boards, [](auto &B) { return B.Delay; });
}

void runOnCluster(const stencilc_region &Region, const stencilc_block &Block,
                  Int Steps, Statistics &Total) {
  const Design D = designOf(Region);
  const std::span<const Box> Domains(Block.domains, Region.stage_count);
  const std::vector<Slab> Slabs = partition(
      D, Domains,
      std::min<size_t>(D.Nodes.size(),
                       simulatorSettings().Nodes.value_or(D.Nodes.size())));
  const volatile double Tiny = std::numeric_limits<double>::denorm_min();
  if (std::fegetround() != FE_TONEAREST || Tiny + Tiny == 0)
    throw Fault{"fpga-rounding", "the operators round to nearest and keep "
                                 "subnormals, and the program does not"};
  if (Steps > UINT32_MAX / Region.stage_count)
    throw Fault{"fpga-steps", "a job holds fewer than 2^32 passes"};
  for (const Slab &S : Slabs) {
    if (!fitsWindows(D, S))
      throw Fault{"fpga-window", "the grid is wider than the design's windows; "
                                 "give its size with --grid"};
    if (S.Elements > UINT32_MAX / 8)
      throw Fault{"fpga-memory", "a device holds fewer than 2^29 points"};
  }

  std::vector<double> Weights(D.WeightBits.size());
  if (!Weights.empty())
    Region.fpga->weights(&Block, Weights.data());
  std::vector<Board> Boards;
  for (const Slab &S : Slabs) {
    Board &B = Boards.emplace_back();
    B.Job = pack(jobOf(D, S, Steps * Region.stage_count, Weights));
    B.Arrays.resize(Region.buffer_count);
    // What is never copied is a NaN, which would show in the results.
    for (const std::vector<Channel> *All : {&D.Reads, &D.Writes})
      for (const Channel &C : *All)
        for (int Storage = C.Buffer; B.Arrays[Storage].empty();
             Storage = successorOf(Region, Storage))
          B.Arrays[Storage].resize(S.Elements * C.Bytes, 0xff);
    copy(Region, Block, Steps, S, B, /*Back=*/false);
  }

  Statistics After = Total;
  After.Cycles += simulate(D, Boards,
                           {simulatorSettings().Stalls.value_or(0),
                            0U + simulatorSettings().Seed.value_or(1)});
  After.Predicted += schedule(D, Slabs, Steps).Cycles;
  After.Steps += Steps;
  for (const Box &Domain : Domains)
    After.Results += pointsIn(Domain) * static_cast<double>(Steps);
  After.Pairs = pairsOf(After, Slabs, Boards);

  // The user's arrays change from here on, and nothing below can fail.
  for (size_t Place = 0; Place < Slabs.size(); ++Place)
    copy(Region, Block, Steps, Slabs[Place], Boards[Place], /*Back=*/true);
  Total = std::move(After);
}

/// It copies the arrays to the devices and back within `run`, so a fault at any
/// point leaves them as they were, for the CPU.
class FpgaExecutor final : public Executor {
public:
  bool isStepwise() const override { return false; }
  bool insists() const override { return true; }
  bool accepts(const Batch &) override { return true; }
  /// The user has asked for the simulation, however long it takes.
  double cost(const Batch &) const override { return 0; }

  bool acquire(Batch &Next) override {
    batchSignals().releaseUnhandled();
    Inst = &Next.Inst;
    return true;
  }

  Int run(Range Steps) override {
    try {
      runOnCluster(*Inst->Region, Inst->Block, Steps.size(), Total);
      return Steps.size();
    } catch (const Fault &Thrown) {
      fail(Thrown);
    } catch (const std::bad_alloc &) {
      fail({"out-of-memory", "the simulator ran out of memory"});
    }
    return 0;
  }

  void finish(Record &Log) override {
    if (Failure)
      Log.Reason = Failure;
    if (Total.Steps > 0) {
      Log.Device = "fpga";
      Log.DevicePairs = std::move(Total.Pairs);
    }
  }

private:
  void fail(const Fault &Why) {
    if (!std::exchange(Failure, Why.Reason))
      std::fprintf(
          stderr, "%s:%d: warning: the loop runs on the CPU: %s [%s]\n",
          Inst->Region->file, Inst->Region->line, Why.Cause, Why.Reason);
  }

  const Instance *Inst = nullptr;
  Statistics Total;
  const char *Failure = nullptr; ///< The reason of the last fault.
};

} // namespace
} // namespace stencilc::fpga

stencilc_executor *stencilc_open_fpga(const stencilc_region *) {
  return new (std::nothrow) stencilc::fpga::FpgaExecutor;
}
