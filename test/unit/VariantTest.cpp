// Hand-written kernel variants, run through the runtime's entry.
#include "core/Variants.h"
#include "stencilc/threads.h"

#include <atomic>
#include <cstring>
#include <gtest/gtest.h>
#include <map>
#include <mutex>
#include <thread>

namespace stencilc::test {
namespace {

using runtime::Int;

void mustNotRun(const stencilc_block *, const stencilc_work *) {
  ADD_FAILURE() << "the runtime should have passed over this variant";
}

stencilc_variant
variantOf(stencilc_kernel *Kernel, int Stages, Int ScratchBytes,
          stencilc_reduction_order Order = STENCILC_NO_REDUCTIONS) {
  stencilc_variant Variant{};
  Variant.kernel = Kernel;
  Variant.stage_count = Stages;
  Variant.reductions = Order;
  Variant.scratch_bytes = ScratchBytes;
  return Variant;
}

TEST(Variants, TheFirstThatFitsIsSelected) {
  std::array Table = {variantOf(mustNotRun, 2, 0), variantOf(mustNotRun, 1, 0),
                      variantOf(mustNotRun, 1, 100),
                      variantOf(mustNotRun, 1, 9000),
                      variantOf(mustNotRun, 1, 0, STENCILC_SOURCE_ORDER)};
  Table[1].keeps_divisions = 1;
  Table[4].first_stage = 1;
  stencilc_region Region{};
  Region.stage_count = 2;
  Region.variant_count = Table.size();
  Region.variants = Table.data();
  const runtime::KernelSelection Selected = runtime::selectKernels(Region);
  EXPECT_EQ(Selected.Stages[0].Update, &Table[2]);
  EXPECT_EQ(Selected.Stages[0].Dividing, &Table[1]);
  EXPECT_EQ(Selected.Stages[0].reducing(), nullptr);
  EXPECT_EQ(Selected.Stages[1].Update, nullptr);
  EXPECT_EQ(Selected.Stages[1].reducing(), &Table[4]);
  EXPECT_EQ(Selected.Loops.at(Selected.Stages[1].Loop), &Table[0]);
  EXPECT_TRUE(Selected.MayDivide);
  EXPECT_EQ(Selected.ScratchBytes, 100);
}

/// The loop `for (t...) for (x...) ++Counts[x]`.
struct CountingLoop {
  static constexpr Int Points = 4000, Steps = 12, ScratchBytes = 1000;
  std::vector<double> Counts = std::vector<double>(Points);
  std::mutex Mutex;
  std::map<void *, std::atomic<int>> UsersOfScratch;

  static CountingLoop &of(const stencilc_block *Block) {
    return *static_cast<CountingLoop *>(Block->parameters->p);
  }

  static void kernel(const stencilc_block *Block, const stencilc_work *Work) {
    ASSERT_NE(Work->scratch, nullptr);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(Work->scratch) % 64, 0);
    std::unique_lock Lock(of(Block).Mutex);
    std::atomic<int> &Users = of(Block).UsersOfScratch[Work->scratch];
    Lock.unlock();
    EXPECT_EQ(++Users, 1);
    std::memset(Work->scratch, 1, ScratchBytes);
    std::this_thread::yield();
    for (Int X = Work->box.lo[0]; X < Work->box.hi[0]; ++X)
      ++reinterpret_cast<double *>(Block->arrays[0].origin)[X];
    --Users;
  }

  static void team(int Threads, void (*Work)(void *), void *Context) {
    std::vector<std::jthread> Others;
    for (int Thread = 1; Thread < Threads; ++Thread)
      Others.emplace_back(Work, Context);
    Work(Context);
  }

  /// Returns the steps that the runtime ran.
  Int run(const char *Strategy, const std::vector<stencilc_variant> &Variants) {
    stencilc_stage Stage{};
    Stage.parallel_axes = STENCILC_AXIS_0;
    stencilc_buffer Buffer{};
    Buffer.element_size = sizeof(double);
    Buffer.axes = STENCILC_AXIS_0;
    Buffer.written = 1;
    stencilc_access Store{};
    Store.kind = STENCILC_STORE;
    const stencilc_hyperplane Hyperplanes[] = {{1, {1}, {}, nullptr},
                                               {1, {-1}, {}, nullptr}};
    const stencilc_openmp NoTeam{nullptr, nullptr, [] { return 1; }, nullptr,
                                 nullptr};
    stencilc_region Region{};
    Region.file = "counting.c";
    Region.axes = Region.stage_count = Region.buffer_count = Region.period = 1;
    Region.stages = &Stage;
    Region.bounds = [](const stencilc_block *, stencilc_box *Domains,
                       stencilc_box *) { *Domains = {{}, {Points, 1, 1}}; };
    Region.variant_count = Variants.size();
    Region.variants = Variants.data();
    Region.vector_bytes = 16;
    Region.buffers = &Buffer;
    Region.layout = [](const stencilc_block *Block, stencilc_array *Arrays) {
      Arrays->origin = reinterpret_cast<char *>(of(Block).Counts.data());
      Arrays->stride[0] = sizeof(double);
    };
    Region.accesses = {1, &Store, 0, nullptr};
    Region.control.steps = [](const stencilc_block *) { return Steps; };
    Region.tiling = {2, Hyperplanes, {}, 0, 0};
    Region.request = {Strategy, {4, 256}, 0};
    Region.threads = {team, [] { return 4; }, &NoTeam};

    long long Invocation[STENCILC_INVOCATION_WORDS] = {};
    const stencilc_value Parameter{.p = this};
    const Int Ran =
        stencilc_advance_v3(&Region, Invocation, &Parameter, nullptr);
    stencilc_leave(Invocation);
    return Ran;
  }
};

TEST(Variants, EachThreadHasItsOwnScratchMemory) {
  for (const char *Strategy : {"sweep", "diamond"}) {
    CountingLoop Loop;
    EXPECT_EQ(Loop.run(Strategy, {variantOf(Loop.kernel, 1, Loop.ScratchBytes),
                                  variantOf(mustNotRun, 1, 0)}),
              Loop.Steps);
    EXPECT_EQ(std::ranges::count(Loop.Counts, Loop.Steps), Loop.Points);
    const char *End = nullptr;
    for (const auto &[Scratch, Users] : Loop.UsersOfScratch) {
      EXPECT_GE(Scratch, static_cast<const void *>(End));
      End = static_cast<const char *>(Scratch) + Loop.ScratchBytes;
    }
  }
}

TEST(Variants, WithoutScratchMemoryTheStepRunsAsWritten) {
  CountingLoop Loop;
  EXPECT_EQ(Loop.run("sweep", {variantOf(mustNotRun, 1, 1LL << 59)}), 0);
}

} // namespace
} // namespace stencilc::test
