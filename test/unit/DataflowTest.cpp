// Flow dependences, liveness, and the passes that decide by them.
#include "Regions.h"

#include "analysis/Interior.h"
#include "ir/Printer.h"
#include "ir/Verifier.h"
#include "passes/InlineStages.h"
#include "plan/Findings.h"

#include <gtest/gtest.h>

namespace stencilc::test {
namespace {

using namespace ir;

enum LineBuffer { BufferU, BufferV, BufferF };

Expr element(int Buffer, int64_t Offset = 0) {
  return load({Buffer, {Index{.Offset = Offset}}}, Type::F64);
}

Expr difference(int Buffer, int64_t Offset) {
  return binary(Op::Subtract, element(Buffer, Offset + 1),
                element(Buffer, Offset));
}

/// Stores `Value` to the points from `First` up to n - 1.
Stage assign(int Buffer, int64_t First, Expr Value) {
  Stage S = sumOf(1, {{}}).Stages[0];
  S.Domain[0] = {{integer(First)}, {plus(parameter(0, Type::I64), -1)}};
  S.Stores = {{Access{Buffer}, Value}};
  return S;
}

/// A line with the arrays u and v, which trade places, and f.
Region lineOf(std::vector<Stage> Stages) {
  Region R = sumOf(1, {{}});
  R.Buffers[BufferV].Name = "v";
  R.Parameters.push_back({"f", Type::Pointer});
  R.Buffers.push_back({.Name = "f",
                       .Base = parameter(3, Type::Pointer),
                       .Stride = {integer(8)}});
  R.Stages = std::move(Stages);
  return R;
}

Region fluxForm(int Target = BufferV) {
  return lineOf({assign(BufferF, 0, difference(BufferU, 0)),
                 assign(Target, 1, difference(BufferF, -1))});
}

analysis::Liveness livenessIn(const Region &R) {
  EXPECT_FALSE(verify(R));
  return analysis::findLiveness(
      R, std::get<analysis::FlowDependences>(analysis::findFlowDependences(R)));
}

std::vector<int> sourcesOfLastLoad(const Region &R) {
  const analysis::Liveness Live = livenessIn(R);
  std::vector<int> Stages;
  for (const analysis::FlowDependence &D : Live.Flow.back().Stores)
    Stages.push_back(D.From);
  return Stages;
}

TEST(Flow, ComesFromTheLastStepOrTheEntry) {
  const Region R = lineOf({assign(BufferV, 1, element(BufferU, -1)),
                           assign(BufferF, 1, element(BufferU))});
  EXPECT_EQ(print(R, livenessIn(R).Flow),
            "  stage 0 reads u[x0-1]\n"
            "    from stage 0 steps 1 distance (1)\n"
            "    from the entry in steps 0..\n"
            "  stage 1 reads u[x0]\n"
            "    from stage 0 steps 1 distance (0)\n"
            "    from the entry in steps 0\n");
}

TEST(Flow, OnlyACertainStoreHidesAnEarlierOne) {
  Region R = lineOf({assign(BufferF, 0, real(1)), assign(BufferF, 0, real(2)),
                     assign(BufferV, 0, element(BufferF))});
  EXPECT_EQ(sourcesOfLastLoad(R), std::vector{1});
  Region Masked = R, Listed = R, Partial = R;
  Masked.Stages[1].Stores[0].Condition = counter(0);
  Listed.Stages[1].Points = PointList{integer(3), {item()}};
  Partial.Stages[1].Congruences = {{{1}, 0, integer(0), 2}};
  for (const Region &Each : {Masked, Listed, Partial})
    EXPECT_EQ(sourcesOfLastLoad(Each), (std::vector{0, 1}));
}

TEST(Flow, FollowsTheLoopOfASweepInPlace) {
  Region R = lineOf({assign(BufferF, 1, element(BufferF, -1))});
  EXPECT_EQ(livenessIn(R).Flow[0].Stores[0].MostSteps, 0);
  R.Stages[0].Order[0].Descending = true;
  EXPECT_EQ(livenessIn(R).Flow[0].Stores[0].LeastSteps, 1);
  R.Stages[0].Points = PointList{integer(3), {item()}};
  EXPECT_EQ(livenessIn(R).Flow[0].Stores[0].LeastSteps, 0);
}

TEST(Liveness, AFluxLivesOnlyBetweenItsStages) {
  const analysis::Liveness Live = livenessIn(fluxForm());
  EXPECT_FALSE(Live.isLiveIn(BufferF));
  EXPECT_FALSE(Live.isDeadAfter(0, BufferF));
  EXPECT_TRUE(Live.isDeadAfter(1, BufferF));
  // The boundary cells of v are read in the next step.
  EXPECT_TRUE(Live.isLiveIn(BufferV));
}

TEST(Liveness, FollowsTheRotation) {
  const Region R = lineOf({assign(BufferV, 0, element(BufferU))});
  const analysis::Liveness Live = livenessIn(R);
  EXPECT_TRUE(Live.isLiveIn(BufferU));
  EXPECT_FALSE(Live.isLiveOut(BufferU));
  EXPECT_FALSE(Live.isLiveIn(BufferV));
  EXPECT_TRUE(Live.isLiveOut(BufferV));
}

TEST(Liveness, AnExitValueKeepsItsArrayLive) {
  Region R = fluxForm();
  R.ExitValues = {
      load({BufferF, {Index{Index::Form::Fixed, 0, integer(0)}}}, Type::F64)};
  EXPECT_TRUE(livenessIn(R).isLiveOut(BufferF));
}

Region inlined(const Region &R) {
  Region Result = passes::inlineStages(R, livenessIn(R));
  EXPECT_FALSE(verify(Result));
  return Result;
}

TEST(InlineStages, ComputesFluxesWhereTheyAreUsed) {
  Expr Fused =
      binary(Op::Subtract, difference(BufferU, 0), difference(BufferU, -1));
  const Region Swapped = inlined(fluxForm());
  ASSERT_EQ(Swapped.Stages.size(), 1);
  EXPECT_EQ(Swapped.Stages[0].Stores[0].Value, Fused);

  const Region InPlace = inlined(fluxForm(BufferU));
  ASSERT_EQ(InPlace.Stages.size(), 2);
  EXPECT_EQ(InPlace.Stages[0].Stores[0].Element, Access{BufferF});
  EXPECT_EQ(InPlace.Stages[0].Stores[0].Value, Fused);
  EXPECT_EQ(InPlace.Stages[1].Stores[0].Value, element(BufferF));
}

TEST(InlineStages, KeepsReductions) {
  Region R = fluxForm();
  R.Reductions = {{"s", Type::F64, Reduction::Operator::Sum, real(0)}};
  R.Stages[1].ReductionUpdates = {{0, element(BufferF)}};
  EXPECT_EQ(inlined(R).Stages.at(0).ReductionUpdates.at(0).Value,
            difference(BufferU, 0));
}

TEST(InlineStages, LeavesAnArrayThatIsLiveOrPartlyOld) {
  Region ReadLater = fluxForm(), ReadNextStep = fluxForm(), Short = fluxForm();
  ReadLater.Stages.push_back(assign(BufferU, 0, element(BufferF)));
  ReadNextStep.Stages.insert(ReadNextStep.Stages.begin(),
                             assign(BufferU, 0, element(BufferF)));
  Short.Stages[0].Domain[0].Lo.Start = integer(1);
  for (const Region &R : {ReadLater, ReadNextStep, Short})
    EXPECT_EQ(print(inlined(R)), print(R));
}

TEST(Boundaries, AnIndexHasOneCoordinate) {
  using Form = Index::Form;
  EXPECT_EQ(coordinateAt(Form::Mirrored, 1, 2, 9), 3);
  EXPECT_EQ(coordinateAt(Form::Mirrored, 9, 2, 9), 7);
  for (const Form Kind :
       {Form::Plain, Form::Clamped, Form::Wrapped, Form::Fixed, Form::Mirrored})
    for (int64_t X = -2; X < 12; ++X)
      EXPECT_EQ(constantOf(rewrite(
                    coordinateOf({Kind, 1, integer(2), integer(9)}, 0),
                    [&](Expr N) { return N == counter(0) ? integer(X) : N; })),
                coordinateAt(Kind, X + 1, 2, 9));
}

TEST(Boundaries, TheInteriorHasNoMirroredLoad) {
  const Region R = sumOf(1, star(1, 1), false, Index::Form::Mirrored);
  EXPECT_NE(print(R).find("u[mirror(x0-1, 0, n)]"), std::string::npos);
  const analysis::Interior Inside = analysis::findInterior(R, R.Stages[0]);
  EXPECT_EQ(Inside.Simplified.Stores[0].Value,
            sumOf(1, star(1, 1)).Stages[0].Stores[0].Value);
  EXPECT_EQ(Inside.Lo.front(), integer(1));
  EXPECT_EQ(Inside.Hi.back(), plus(parameter(0, Type::I64), -1));
}

TEST(RegionPrinter, IsExact) {
  Region R =
      lineOf({assign(BufferV, 0, binary(Op::Add, real(0.1 + 0.2), real(2)))});
  R.Buffers[BufferF].RowOffset = ir::integer(16);
  R.AddressTaken = {{parameter(3, Type::Pointer), 4, true}};
  R.HostMayStop = true;
  for (const char *Part : {"(0.30000000000000004 + 2.0)", "row-offset 16",
                           "address-taken 4 bytes at f written", "may-stop"})
    EXPECT_NE(print(R).find(Part), std::string::npos) << Part;

  // A tree with 2^60 leaves is not cut short, and yet its text is small.
  Expr &Value = R.Stages[0].Stores[0].Value;
  for (int Depth = 0; Depth < 60; ++Depth)
    Value = binary(Op::Multiply, Value, Value);
  EXPECT_LT(print(R).size(), 10000);
  EXPECT_EQ(print(R).find("..."), std::string::npos);
}

TEST(Exchanges, AreOperationsWithShiftsOfTheirOwn) {
  Region R = lineOf({assign(
      BufferV, 1, binary(Op::Add, element(BufferU, -1), element(BufferU, 1)))});
  const auto Exchanged = [&](int Place, int Even, int Odd) {
    Expr Field = select(binary(Op::Remainder, step(), integer(2)),
                        convert(R.Buffers[Odd].Base, Type::I64),
                        convert(R.Buffers[Even].Base, Type::I64));
    R.Exchanges = {{Place, integer(1), Field, integer(8)}};
    return print(R, planOf(R).Analyses->Exchanges.value());
  };
  EXPECT_EQ(Exchanged(0, BufferU, BufferV),
            "  exchange 0 before stage 0 assumed of u\n"
            "  hyperplane t + x0 shifts 0 1\n"
            "  hyperplane t - x0 shifts 0 1\n");
  EXPECT_EQ(Exchanged(1, BufferV, BufferU),
            "  exchange 0 before stage 1 assumed of v\n"
            "  hyperplane t + x0 shifts 0 0\n"
            "  hyperplane t - x0 shifts 0 0\n");
  // One array in every step is each of the two buffers in turn.
  EXPECT_EQ(Exchanged(0, BufferU, BufferU),
            "  exchange 0 before stage 0 assumed of u v\n"
            "  hyperplane 2*t + x0 shifts 0 1\n"
            "  hyperplane 2*t - x0 shifts 0 1\n");
}

} // namespace
} // namespace stencilc::test
