#include "Regions.h"

#include "analysis/Intensity.h"
#include "analysis/Reductions.h"
#include "ir/Verifier.h"
#include "plan/Findings.h"
#include "tiling/Strategy.h"

#include <cmath>
#include <gtest/gtest.h>

namespace stencilc::test {
namespace {

using namespace ir;
using tiling::findStrategy;

TEST(Verifier, NamesABrokenRotation) {
  Region R = sumOf(2, star(2, 1));
  EXPECT_FALSE(verify(R));
  R.Buffers[1].Successor = -1;
  EXPECT_NE(verify(R)->Cause.find("rotation"), std::string::npos);
}

TEST(Verifier, RejectsTheFrontEndsOperators) {
  const Region Valid = sumOf(2, star(2, 1));
  Expr Value = Valid.Stages[0].Stores[0].Value;
  for (const Op Kind :
       {Op::After, Op::Exactly, Op::Assuming, Op::ReductionResult}) {
    Region R = Valid;
    R.Stages[0].Stores[0].Value =
        operation(Kind, {Value, Value}, Value->ValueType);
    EXPECT_EQ(verify(R).has_value(), Kind != Op::After) << spelling(Kind);
  }
}

TEST(Filter, GaussSeidelIsOnlySkewed) {
  const plan::Plan P = planOf(sumOf(2, star(2, 1), true));
  EXPECT_FALSE(P.whyNot(*findStrategy("rect")));
  EXPECT_NE(
      P.whyNot(*findStrategy("partial-diamond"))->Cause.find("within a step"),
      std::string::npos);
  EXPECT_EQ(P.Analyses->Stages[0].Axes, 0);
  EXPECT_EQ(P.Analyses->Stages[0].RowLag, 1);
}

TEST(Filter, ATorusHasDiamondsButNoSkew) {
  const plan::Plan P =
      planOf(sumOf(2, star(2, 1), false, Index::Form::Wrapped));
  EXPECT_FALSE(P.whyNot(*findStrategy("diamond")));
  EXPECT_TRUE(P.whyNot(*findStrategy("rect")));
}

TEST(Inversion, SparesQuotientsThatDecide) {
  Region R = sumOf(1, star(1, 1));
  Expr &Value = R.Stages[0].Stores[0].Value;
  Value = binary(Op::Divide, Value, real(3));
  EXPECT_EQ(passes::invertDivisions(R, true).Count, 1);
  EXPECT_EQ(passes::invertDivisions(R, false).Count, 0);
  Value = call("floor", {Value}, Type::F64);
  EXPECT_EQ(passes::invertDivisions(R, true).Count, 0);
}

TEST(LookAhead, NeedsALoopThatMorePointsKeepGoing) {
  Region R = sumOf(1, star(1, 1));
  R.Reductions = {{"change", Type::F64, Reduction::Operator::Maximum, real(0)}};
  Expr Large = binary(Op::Greater, reduced(0, Type::F64), real(1e-6));
  R.SyncPoints = {
      {SyncPoint::Moment::AfterStages, unary(Op::Not, Large), {}, ""}};
  EXPECT_EQ(analysis::findLookAheadReduction(R), 0);
  R.Reductions[0].Kind = Reduction::Operator::Minimum;
  EXPECT_FALSE(analysis::findLookAheadReduction(R));
  R.SyncPoints[0].When = Large;
  EXPECT_EQ(analysis::findLookAheadReduction(R), 0);
}

// Khilkov's Example 2.1: points lie where t + x is even, and the diamond of
// side k has k^2 of them and loads 2k + 1.
TEST(Intensity, TheDiamondOfExample21TendsToAQuarter) {
  const std::vector<analysis::StencilPoint> Stencil = {
      {0, {0}}, {1, {-1}}, {2, {0}}, {1, {1}}};
  double Ratio = 0;
  for (const int Side : {1, 4, 16, 100}) {
    std::vector<analysis::TileBox> Diamond;
    for (int Up = 0; Up < Side; ++Up)
      for (int Down = 0; Down < Side; ++Down)
        Diamond.push_back(
            {Up + Down, {{Up - Down, 0, 0}, {Up - Down + 1, 1, 1}}});
    const auto [Points, Loads] = analysis::countTile(Diamond, Stencil);
    EXPECT_EQ(Points, Side * Side);
    EXPECT_EQ(Loads, 2 * Side + 1);
    Ratio = Points / (Loads * Loads);
    EXPECT_LT(Ratio, 0.25);
  }
  EXPECT_NEAR(Ratio, 0.25, 0.003);
}

TEST(Intensity, TheBoundFallsWithTheRadius) {
  auto Constant = [](int Axes, int Radius) {
    return analysis::boundConstant(
        analysis::findStencil(sumOf(Axes, star(Axes, Radius))), Axes);
  };
  EXPECT_DOUBLE_EQ(Constant(1, 1), 0.5);
  EXPECT_DOUBLE_EQ(Constant(2, 1), 1 / std::sqrt(8));
  EXPECT_DOUBLE_EQ(Constant(3, 4), Constant(3, 1) / 4);
}

} // namespace
} // namespace stencilc::test
