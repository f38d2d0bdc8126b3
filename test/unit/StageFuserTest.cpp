#include "core/StageFuser.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace stencilc {
namespace {

using namespace runtime;

/// Two sweeps with an edge between them, on 16-byte vectors of `double`. The
/// kernels note when each point runs.
struct NotingStep {
  static constexpr Int Lanes = 2, AlignedColumn = 1;
  static constexpr stencilc_fused_stage Lags[] = {
      {1, {0, 0}}, {0, {1, 0}}, {1, {1, 8}}};
  using Point = std::array<Int, 3>; ///< A stage, a row and a column.

  std::map<Point, int> Times;
  int Fused = 0;

  static NotingStep &of(const stencilc_block *Block) {
    return *static_cast<NotingStep *>(Block->parameters->p);
  }

  void note(Point At) { EXPECT_TRUE(Times.emplace(At, Times.size()).second); }

  template <int Stage>
  static void alone(const stencilc_block *Block, const stencilc_work *Work) {
    EXPECT_FALSE(isEmpty(Work->box));
    for (Int Y = Work->box.lo[0]; Y < Work->box.hi[0]; ++Y)
      for (Int X = Work->box.lo[1]; X < Work->box.hi[1]; ++X)
        of(Block).note({Stage, Y, X});
  }

  static void together(const stencilc_block *Block, const stencilc_work *Work) {
    EXPECT_EQ((Work->box.lo[1] - AlignedColumn) % Lanes, 0);
    EXPECT_EQ(extentOf(Work->box, 1) % Lanes, 0);
    ++of(Block).Fused;
    for (Int Y = Work->box.lo[0]; Y < Work->box.hi[0]; ++Y)
      for (Int X = Work->box.lo[1]; X < Work->box.hi[1]; ++X)
        for (const int Stage : {0, 2})
          of(Block).note(
              {Stage, Y - Lags[Stage].lag[0], X - Lags[Stage].lag[1]});
  }

  void run(const std::array<Box, 3> &Boxes) {
    std::array<stencilc_variant, 4> Variants{};
    const std::array Kernels = {alone<0>, alone<1>, alone<2>, together};
    for (int Number = 0; Number < 4; ++Number) {
      Variants[Number].kernel = Kernels[Number];
      Variants[Number].first_stage = Number % 3;
      Variants[Number].stage_count = Number < 3 ? 1 : 3;
    }
    Variants[3].fused = Lags;
    Variants[3].cost.lane_bytes = sizeof(double);
    const std::array<stencilc_stage, 3> Stages{};
    stencilc_region Region{};
    Region.axes = 2;
    Region.stage_count = Stages.size();
    Region.stages = Stages.data();
    Region.variant_count = Variants.size();
    Region.variants = Variants.data();
    Region.vector_bytes = Lanes * sizeof(double);
    Instance Inst;
    bindRegion(Inst, Region);
    Inst.Space.Hull = {{0, 0, 0}, {10, 80, 1}};
    const stencilc_value Parameter{.p = this};
    Inst.Block.parameters = &Parameter;
    StageFuser Fuser(Inst, Inst.Block, 0, AlignedColumn);
    for (int Stage = 0; Stage < 3; ++Stage)
      if (!isEmpty(Boxes[Stage]))
        Fuser.add(0, Stage, Boxes[Stage]);
    Fuser.finish();
  }

  /// Whether the lags allow `Later` to depend on `Earlier`.
  static bool mayDepend(Point Later, Point Earlier) {
    const auto Moved = [](Point At, int Axis) {
      return At[1 + Axis] + Lags[At[0]].lag[Axis];
    };
    return Earlier[0] < Later[0] && Moved(Earlier, 0) <= Moved(Later, 0) &&
           Moved(Earlier, 1) <= Moved(Later, 1);
  }
};

TEST(StageFuser, RunsEachPointOnceAndAfterAllThatItMayDependOn) {
  std::mt19937 Random(7); // NOLINT(cert-msc51-cpp,cert-msc32-c): repeatable.
  const auto Below = [&](Int Limit) {
    return static_cast<Int>(Random() % Limit);
  };
  int Fused = 0;
  for (int Trial = 0; Trial < 60; ++Trial) {
    std::array<Box, 3> Boxes{};
    for (Box &Each : Boxes)
      Each = {{Below(3), Below(12), 0}, {2 + Below(5), 45 + Below(20), 1}};
    const int Thin = Trial % 2;
    Boxes[1].lo[Thin] = Below(Boxes[1].hi[Thin]);
    Boxes[1].hi[Thin] = Boxes[1].lo[Thin] + 1;
    NotingStep Step;
    Step.run(Boxes);
    Fused += Step.Fused;
    EXPECT_EQ(Step.Times.size(),
              pointsIn(Boxes[0]) + pointsIn(Boxes[1]) + pointsIn(Boxes[2]));
    for (const auto &[Earlier, First] : Step.Times)
      for (const auto &[Later, Second] : Step.Times)
        ASSERT_TRUE(First < Second || !NotingStep::mayDepend(Later, Earlier))
            << Trial;
  }
  EXPECT_GE(Fused, 15);
}

} // namespace
} // namespace stencilc
