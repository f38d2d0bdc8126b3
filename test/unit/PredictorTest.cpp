#include "Regions.h"

#include "plan/Descriptor.h"
#include "predict/Predictor.h"
#include "predict/Tunings.h"

#include <gtest/gtest.h>

namespace stencilc::test {
namespace {

using namespace runtime;

Configuration chooseFor(int Radius, int64_t Side, const Machine &M,
                        stencilc_strategy Forced = STENCILC_ORIGINAL) {
  const plan::Plan P = planOf(sumOf(3, star(3, Radius)));
  const plan::Descriptor D(P);
  const Run R = plan::imagineRun(P, D, {Side, Side, Side});
  for (const Candidate &C : rank(R, 100, {.Threads = M.Cores, .Forced = Forced},
                                 M, defaultModel())) {
    if (Forced != STENCILC_ORIGINAL && C.Setting.Strategy != Forced)
      continue;
    const Workload Work = measureWorkload(R, 100);
    if (C.Setting.Strategy != STENCILC_SWEEP) {
      EXPECT_LE(footprintOf({R, Work, M, 100, M}, C.Setting), M.LastCache);
    }
    return C.Setting;
  }
  return {};
}

TEST(Predictor, FiltersByHardware) {
  const Machine Server{
      .Cores = 8, .LastCache = 32 << 20, .CoresPerLastCache = 8};
  EXPECT_NE(chooseFor(1, 400, Server).Strategy, STENCILC_SWEEP);
  EXPECT_EQ(chooseFor(1, 4, Server).Threads, 1);
  EXPECT_EQ(chooseFor(1, 400, {.Cores = 1}).Strategy, STENCILC_RECT);
  EXPECT_EQ(chooseFor(1, 400, {.Cores = 8, .CacheLevels = 1}).Strategy,
            STENCILC_SWEEP);
}

TEST(Predictor, RanksABriefRunAsItRunsIt) {
  const plan::Plan P = planOf(sumOf(3, star(3, 1)));
  const plan::Descriptor D(P);
  const runtime::Run R = plan::imagineRun(P, D, {4, 4, 4});
  const Request Asked{.Threads = 2};
  const auto All = rank(R, 1000, Asked, thisMachine(), defaultModel());
  ASSERT_EQ(All.size(), 1);
  EXPECT_EQ(All[0].Setting, predict(R, 1000, Asked).Best);
}

TEST(Predictor, GroupsShareACacheThatIsTooSmallToSplit) {
  const Machine Socket{
      .Cores = 20, .LastCache = 25 << 20, .CoresPerLastCache = 10};
  const int Group = chooseFor(4, 500, Socket, STENCILC_MWD).GroupSize;
  EXPECT_GT(Group, 1);
  EXPECT_EQ(10 % Group, 0);
}

TEST(Predictor, ScalesTilesToAnotherCache) {
  const plan::Plan P = planOf(sumOf(3, star(3, 1)));
  const plan::Descriptor D(P);
  const runtime::Run R = plan::imagineRun(P, D, {2000, 2000, 500});
  const Workload Work = measureWorkload(R, 500);
  const Machine Trained{
      .Cores = 2, .LastCache = 32 << 20, .CoresPerLastCache = 2};
  Machine Larger = Trained;
  Larger.LastCache *= 4;
  auto WidthOn = [&](const Machine &M) {
    return withSizes({R, Work, M, 500, Trained}, {STENCILC_PARTIAL_DIAMOND, 2},
                     {})
        .Tile[1];
  };
  EXPECT_EQ(WidthOn(Larger), 2 * WidthOn(Trained));
}

TEST(Regression, HasInteractionsAndDoesNotExtrapolate) {
  // 1 + 2x + xy, with x in [0, 2] and y in [10, 20] scaled to [-1, 1].
  const Regression R{{0, 10}, {2, 20}, {1, 2, 0, 0, 1, 0}};
  EXPECT_DOUBLE_EQ(R({1.5, 10}), 1.5);
  EXPECT_DOUBLE_EQ(R({2, 20}), 4);
  EXPECT_DOUBLE_EQ(R({50, 900}), 4);
}

TEST(Tunings, OpensFormat1) {
  const Machine M{.Processor = "some"};
  const std::string Text = R"({"format": "stencilc-tuning", "version": 1,
    "entries": [{"kernel": 18446744073709551557, "vector_bytes": 32,
      "threads": 4, "grid": [10, 20, 30],
      "machine": {"processor": "some", "cores": 4, "cores_per_last_cache": 4,
                  "caches": [32768, 524288, 8388608]},
      "winner": {"strategy": "mwd", "threads": 4, "group": 2, "divides": true,
                 "tile": [8, 4, 16, 0], "front": [0, 4, 0]}}]})";
  const Tunings Expected = {
      {{18446744073709551557ULL, 32, 4, {10, 20, 30}},
       {STENCILC_MWD, 4, 2, {8, 4, 16, Unbounded}, {0, 4, 0}, true}}};
  EXPECT_EQ(parseTunings(Text, M), Expected);
  const auto &[Key, Winner] = *Expected.begin();
  EXPECT_EQ(parseTunings(withTuning(Text, M, Key, Winner), M), Expected);
}

} // namespace
} // namespace stencilc::test
