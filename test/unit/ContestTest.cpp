#include "invocation/Contest.h"

#include <functional>
#include <gtest/gtest.h>
#include <vector>

namespace stencilc::runtime {
namespace {

/// A region on a simulated machine. Times are those of a step.
struct SimulatedRegion {
  double Optimized = 0, OnOneThread = 0, AsWritten = 0;
  BatchTraits Traits{};
  Int MostInBatch = Unbounded;
  /// Seconds that the batch with this number loses.
  std::function<double(Int)> Stall = [](Int) { return 0.0; };

  Contest Judge{};
  Int Batches = 0, Done = 0;
  std::vector<Int> Probes{}; ///< The steps at which they started.

  double runBatch(const Turn &Next, Int Steps) {
    const bool IsAlone = Next.Runs == Contender::OneThread;
    const double Seconds =
        IsAlone ? Steps * OnOneThread : Steps * Optimized + Stall(Batches++);
    BatchTraits Own = Traits;
    Own.Threaded &= !IsAlone;
    if (Next.IsSample)
      Judge.ranBatch(Steps, Seconds, Own);
    else if (Next.IsWatched)
      Judge.ranWatched(Steps, Seconds);
    else
      Judge.ran(Steps);
    return Seconds;
  }

  /// The seconds of one invocation.
  double run(Int Left) {
    double Seconds = 0;
    while (Left > 0) {
      const Turn Next = Judge.next(AsWritten, Left);
      Int Steps = std::min(Left, Next.Steps);
      if (Next.Runs != Contender::AsWritten) {
        Steps = stepsOfTurn(Next, std::min(Left, MostInBatch), Traits);
        Seconds += runBatch(Next, Steps);
      } else if (Seconds += Steps * AsWritten; Next.IsSample) {
        Probes.push_back(Done);
        Judge.ranProbe(Steps, Steps * AsWritten);
      } else {
        Judge.ran(Steps);
      }
      Left -= Steps;
      Done += Steps;
    }
    return Seconds;
  }
};

TEST(Contest, ASlowerRuntimeCostsLittle) {
  for (const double Step : {1e-8, 1e-5, 1e-2})
    for (const Int InBatch : {Int(1), Unbounded}) {
      SimulatedRegion R{5 * Step, 5 * Step, Step, {Step}, InBatch};
      EXPECT_LT(R.run(5000), 1.05 * 5000 * Step + 2e-3) << Step;
    }
}

TEST(Contest, AFasterRuntimeKeepsItsLead) {
  for (const bool Tiled : {false, true}) {
    SimulatedRegion R{1e-3, 2e-3, 4e-3, {1e-3, Tiled, true, false, Tiled}};
    EXPECT_LT(R.run(20000), 1.01 * 20000 * 1e-3);
    EXPECT_FALSE(R.Probes.empty());
  }
}

TEST(Contest, ASampleOfPackedStepsIsLongEnoughToRepayTheCopies) {
  const Turn Sample = {.Steps = 2, .IsSample = true};
  const BatchTraits Packed = {.Tiled = true, .Pass = 256};
  EXPECT_EQ(stepsOfTurn(Sample, 5000, Packed), 256);
  EXPECT_EQ(stepsOfTurn(Sample, 600, Packed), 128);
  EXPECT_EQ(stepsOfTurn(Sample, 300, Packed), 300);
}

TEST(Contest, AShortRunHasNoProbeUnlessItIsFarSlowerThanPredicted) {
  SimulatedRegion Usual{1e-3, 1e-3, 4e-3, {1e-3}};
  Usual.run(40);
  EXPECT_TRUE(Usual.Probes.empty());
  SimulatedRegion Slow{20e-3, 20e-3, 4e-3, {1e-3}};
  EXPECT_LT(Slow.run(40), 0.4 * 40 * 20e-3);
}

TEST(Contest, TilesAreProbedSoonerIfTheySaveLittleTraffic) {
  SimulatedRegion Behind{2e-3, 2e-3, 1e-3, {2e-3, true}};
  EXPECT_LT(Behind.run(300), 1.15 * 300 * 1e-3);
  SimulatedRegion Ahead{1e-3, 1e-3, 4e-3, {1e-3, true, false, false, true}};
  Ahead.run(300);
  EXPECT_TRUE(Ahead.Probes.empty());
}

TEST(Contest, ShortStepsNeedAClearLead) {
  SimulatedRegion Close{19e-6, 19e-6, 20e-6, {19e-6}};
  SimulatedRegion Ahead{15e-6, 15e-6, 20e-6, {15e-6}};
  EXPECT_GT(Close.run(100000), 100000 * 19.9e-6);
  EXPECT_LT(Ahead.run(100000), 100000 * 15.1e-6);
}

TEST(Contest, ShortInvocationsAddUp) {
  SimulatedRegion R{2e-6, 2e-6, 1e-6, {1e-6}};
  double Seconds = 0;
  for (int Entry = 0; Entry < 10000; ++Entry)
    Seconds += R.run(1);
  EXPECT_LT(Seconds, 1.05 * 10000 * 1e-6);
}

TEST(Contest, ProbesDoNotDependOnTheTimesOfAWinner) {
  SimulatedRegion Quick{1e-3, 2e-3, 4e-3, {1e-3, true, true}, 600};
  SimulatedRegion Slow{2e-3, 3e-3, 4e-3, {1e-3, true, true}, 450};
  Quick.run(200000);
  Slow.run(200000);
  EXPECT_EQ(Quick.Probes, Slow.Probes);
}

TEST(Contest, ColdSamplesDoNotDecide) {
  SimulatedRegion R{1e-3, 2e-3, 1.5e-3, {1e-3, false, true}, 1};
  R.Stall = [](Int Batch) { return Batch < 3 ? 5e-3 : 0; };
  EXPECT_LT(R.run(1000), 1.05 * 1000 * 1e-3);
}

TEST(Contest, StallsBringTheFirstProbeForward) {
  SimulatedRegion R{1e-3, 2e-3, 2.5e-3, {1e-3, false, true}, 1};
  R.Stall = [](Int Batch) { return Batch % 2 ? 8e-3 : 0; };
  EXPECT_LT(R.run(40), 40 * 3.2e-3);
  ASSERT_FALSE(R.Probes.empty());
  EXPECT_EQ(R.Probes[0], StepsForAnUrgentProbe);
}

TEST(Contest, ATeamThatStallsGivesWayToOneThread) {
  SimulatedRegion R{10e-6, 15e-6, 20e-6, {10e-6, false, true}, 1};
  R.Stall = [](Int Batch) { return Batch % 50 == 49 ? 4e-3 : 0; };
  EXPECT_LT(R.run(100000), 100000 * 17e-6);
}

} // namespace
} // namespace stencilc::runtime
