// Random tables of accesses, run in the tiles of a loop chain and in sweeps.
#include "cpu/Chain.h"

#include <bit>
#include <gtest/gtest.h>
#include <numeric>
#include <random>
#include <thread>
#include <utility>

namespace stencilc::runtime {
namespace {

constexpr int MostLinks = 12, ChainBuffers = 5, Margin = 8;

void chainTeam(int Threads, void (*Work)(void *), void *Context) {
  std::vector<std::jthread> Others;
  for (int Thread = 1; Thread < Threads; ++Thread)
    Others.emplace_back(Work, Context);
  Work(Context);
}

/// A region whose stages store a hash of all that they load. Buffers 0 and 1
/// are swapped, and the last lacks axis 0.
class RandomChain {
public:
  explicit RandomChain(unsigned Seed) : Random(Seed) {
    Region.axes = upto(3);
    Side = 4 + upto(std::array{400, 70, 20}[Region.axes - 1]);
    for (int Axis = 0; Axis < Region.axes; ++Axis)
      Cells *= Side + 2 * Margin;
    const unsigned AllAxes = (1U << Region.axes) - 1;
    for (stencilc_buffer &Each : Buffers) {
      Each.axes = AllAxes;
      Each.written = 1;
    }
    Buffers[0].rotation = 1;
    Buffers[1].rotation = -1;
    Buffers.back().axes &= ~1U;
    addStages(std::make_integer_sequence<int, MostLinks>());
    Region.stage_count = Region.variant_count = Stages.size();
    Region.stages = Stages.data();
    Region.variants = Variants.data();
    Region.buffer_count = ChainBuffers;
    Region.buffers = Buffers.data();
    Region.period = 2;
    Region.layout = [](const stencilc_block *, stencilc_array *) {};
    Region.accesses.count = Accesses.size();
    Region.accesses.table = Accesses.data();
    Region.threads.team = chainTeam;
    Region.id = Seed;
    Inst.Block.parameters = &Self;
    bindRegion(Inst, Region);
    bindDomains(Inst, Domains);
    bindFootprints(Inst, 1);
  }

  int upto(int Most) { return 1 + static_cast<int>(Random() % Most); }

  Configuration configuration() {
    Configuration C{.Strategy = &tiling::Rect,
                    .Threads = upto(5),
                    .Tile = {upto(4), upto(9), upto(30), upto(30)},
                    .Chained = true};
    C.Wavefront[upto(Region.axes) - 1] = upto(40);
    return C;
  }

  /// Gives every cell its first value, and returns what they held.
  std::vector<uint64_t> reset() {
    std::vector<uint64_t> Fresh(ChainBuffers * Cells);
    std::iota(Fresh.begin(), Fresh.end(), 1);
    return std::exchange(Memory, Fresh);
  }

  Instance Inst;

private:
  template <int... Numbers>
  void addStages(std::integer_sequence<int, Numbers...>) {
    const std::array<stencilc_kernel *, MostLinks> Kernels = {
        [](const stencilc_block *Block, const stencilc_work *Work) {
          static_cast<RandomChain *>(Block->parameters->p)->run(Numbers, *Work);
        }...};
    for (int Left = upto(MostLinks); Left > 0; --Left)
      addStage(Kernels[Stages.size()]);
  }

  void addStage(stencilc_kernel *Kernel) {
    const int Stage = Stages.size(), Target = upto(ChainBuffers) - 1;
    Box &Domain = Domains.emplace_back(Box{{0, 0, 0}, {1, 1, 1}});
    for (int Axis = 0; Axis < Region.axes; ++Axis) {
      const Int Edge = std::array{0, Side - 1, Side / 2}[upto(3) - 1];
      setRange(Domain, Axis,
               upto(5) == 1 ? Range{Edge, Edge + 1}
                            : Range{upto(2) - 1, Side + 1 - upto(2)});
    }
    stencilc_access Store{};
    Store.stage = Stage;
    Store.buffer = Target;
    Store.kind = STENCILC_STORE;
    Accesses.push_back(Store);
    unsigned Parallel = Buffers[Target].axes;
    for (int Loads = upto(3); Loads > 0; --Loads) {
      stencilc_access &Load = Accesses.emplace_back();
      Load.stage = Stage;
      Load.buffer = upto(ChainBuffers) - 1;
      for (int Axis = 0; Axis < Region.axes; ++Axis)
        if (upto(2) == 1) {
          Load.at[Axis] = randomIndex();
          Parallel &= Load.buffer == Target ? ~(1U << Axis) : ~0U;
        }
    }
    Stages.emplace_back().parallel_axes = Parallel;
    stencilc_variant &Variant = Variants.emplace_back();
    Variant.kernel = Kernel;
    Variant.first_stage = Stage;
    Variant.stage_count = 1;
  }

  stencilc_index randomIndex() {
    const auto Rule = static_cast<stencilc_boundary>(
        upto(3) == 1 ? upto(STENCILC_FIXED) : STENCILC_PLAIN);
    return {Rule,
            upto(5) - 3,
            {Rule == STENCILC_FIXED ? upto(Side) - 1 : 0, 0},
            {Side, 0}};
  }

  uint64_t &cellOf(const stencilc_access &A, Int Step,
                   const std::array<Int, MaxAxes> &X) {
    Int Place = A.buffer < 2 ? (A.buffer + Step) % 2 : A.buffer;
    for (int Axis = 0; Axis < Region.axes; ++Axis)
      Place =
          Place * (Side + 2 * Margin) + Margin +
          (Buffers[A.buffer].axes >> Axis & 1
               ? imageOf(Inst.resolve(A.at[Axis]), {X[Axis], X[Axis] + 1}).Lo
               : 0);
    return Memory[Place];
  }

  void run(int Stage, const stencilc_work &Work) {
    const auto Own =
        std::ranges::equal_range(Accesses, Stage, {}, &stencilc_access::stage);
    const Box &B = Work.box;
    for (Int Z = B.lo[0]; Z < B.hi[0]; ++Z)
      for (Int Y = B.lo[1]; Y < B.hi[1]; ++Y)
        for (Int X = B.lo[2]; X < B.hi[2]; ++X) {
          uint64_t Hash = Stage;
          for (const stencilc_access &A : Own)
            Hash = std::rotl(Hash * 0x9E3779B97F4A7C15ULL, 31) +
                   cellOf(A, Work.step, {Z, Y, X});
          cellOf(Own.front(), Work.step, {Z, Y, X}) = Hash;
        }
  }

  std::mt19937 Random;
  int Side = 0;
  size_t Cells = 1; ///< In a buffer.
  const stencilc_value Self = {.p = this};
  stencilc_region Region{};
  std::array<stencilc_buffer, ChainBuffers> Buffers{};
  std::vector<stencilc_stage> Stages;
  std::vector<stencilc_variant> Variants;
  std::vector<stencilc_access> Accesses;
  std::vector<Box> Domains;
  std::vector<uint64_t> Memory;
};

TEST(Chains, TilesGiveWhatSweepsGive) {
  int Tiled = 0;
  for (unsigned Seed = 0; Seed < 200; ++Seed) {
    RandomChain Loop(Seed);
    const Instance &Inst = Loop.Inst;
    const Configuration C = Loop.configuration();
    const Range Steps = Range{0, Loop.upto(5)} + Loop.upto(2);
    Loop.reset();
    sweep(Inst, Inst.Block, {}, Steps.Lo, Steps.size());
    const std::vector<uint64_t> Swept = Loop.reset();
    ASSERT_EQ(computeChained(Inst, Inst.Block, C, {}, Steps), Steps.size());
    ASSERT_TRUE(Loop.reset() == Swept) << "seed " << Seed;
    const auto Compute = [&](Int Step, int Stage, const Box &Points, int) {
      runKernel(Inst, Inst.Block, *Inst.update(Stage),
                {Step, Points, 0, nullptr, nullptr});
    };
    ASSERT_EQ(runChained(Inst, C, Steps, true, Compute), Steps.size());
    ASSERT_TRUE(Loop.reset() == Swept) << "seed " << Seed;
    Tiled += std::ranges::any_of(
        inspect(Inst, chain::shapeOf(Inst, C, 1, chain::Reducing::No)).Groups,
        [](const chain::Group &G) { return G.Links.size() > 2; });
  }
  EXPECT_GT(Tiled, 80);
}

} // namespace
} // namespace stencilc::runtime
