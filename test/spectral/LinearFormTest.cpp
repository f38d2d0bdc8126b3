// What the analysis finds in regions that are built by hand. The lit tests
// beside this file run such regions.
#include "passes/Passes.h"

#include <gtest/gtest.h>

using namespace stencilc;
using namespace stencilc::analysis;
using namespace stencilc::ir;

namespace {

constexpr int U = 0, V = 1;

/// n + `Plus`.
Expr end(int64_t Plus) {
  return binary(Op::Add, parameter(0, Type::I64), integer(Plus));
}

Access at(int Buffer, int64_t Offset = 0) {
  Access Element{Buffer};
  Element.At[0].Offset = Offset;
  return Element;
}

Expr cell(int Buffer, int64_t Offset = 0) {
  return load(at(Buffer, Offset), Type::F64);
}

Expr mean(int Buffer) {
  return binary(Op::Multiply, real(0.5),
                binary(Op::Add, cell(Buffer, -1), cell(Buffer, 1)));
}

Stage stage(Expr Lo, Expr Hi, int Buffer, Expr Value) {
  Stage S;
  S.Domain[0] = {{Lo}, {Hi}};
  S.Order = {{0}};
  S.Stores = {{at(Buffer), Value}};
  return S;
}

Stage sweep(int Buffer, Expr Value) {
  return stage(integer(1), end(-1), Buffer, Value);
}

Region line(bool Swaps, std::vector<Stage> Stages) {
  Region R;
  R.Parameters = {{"n"}, {"u", Type::Pointer}, {"v", Type::Pointer}};
  for (const int Number : {U, V}) {
    Buffer &B = R.Buffers.emplace_back();
    B.Base = parameter(1 + Number, Type::Pointer);
    B.Stride[0] = integer(8);
    B.Successor = Swaps ? !Number : -1;
  }
  R.Stages = std::move(Stages);
  return R;
}

LinearForm formOf(const Region &R) {
  const Result<LinearForm> Form = passes::findLinearForm(R);
  if (const auto *Why = std::get_if<NotApplicable>(&Form))
    throw std::logic_error(Why->Cause);
  return std::get<LinearForm>(Form);
}

TEST(LinearForm, ASwapAlternatesItsDirichletValues) {
  const LinearForm Form = formOf(line(true, {sweep(V, mean(U))}));
  ASSERT_EQ(Form.Taps.size(), 2);
  EXPECT_EQ(Form.Taps[0], (Tap{{-1}, 0, weightLeaf(real(0.5))}));
  EXPECT_EQ(Form.Storage.DirichletBuffers, (std::vector{U, V}));
  EXPECT_EQ(Form.Storage.WarmUp, 0);
  EXPECT_EQ(Form.Storage.CoolDown, 1);
  EXPECT_FALSE(whyNotFft(Form));
}

TEST(LinearForm, ACopyBackKeepsTheBoundaryOfItsDestination) {
  const LinearForm Form =
      formOf(line(false, {sweep(V, mean(U)), sweep(U, cell(V))}));
  EXPECT_EQ(Form.Storage.Current, U);
  EXPECT_EQ(Form.Storage.DirichletBuffers, std::vector{U});
}

TEST(LinearForm, AnIncrementIsPartOfOneSweep) {
  const LinearForm Form =
      formOf(line(false, {sweep(V, mean(U)),
                          sweep(U, binary(Op::Subtract, cell(U), cell(V)))}));
  EXPECT_EQ(Form.Taps.size(), 3);
  EXPECT_EQ(Form.Storage.Sweeps, 1);
  EXPECT_EQ(Form.Storage.Current, U);
  EXPECT_EQ(Form.Storage.CoolDown, 1);
}

TEST(LinearForm, TwoHalfStepsAreTwoSweeps) {
  const LinearForm Form =
      formOf(line(false, {sweep(V, mean(U)), sweep(U, mean(V))}));
  EXPECT_EQ(Form.Storage.Sweeps, 2);
  EXPECT_EQ(Form.Storage.DirichletBuffers, (std::vector{U, V}));
}

TEST(LinearForm, AWaveReadsThePreviousLevel) {
  const LinearForm Form =
      formOf(line(true, {sweep(V, binary(Op::Subtract, mean(U), cell(V)))}));
  EXPECT_EQ(Form.Taps.back().Age, 1);
  EXPECT_EQ(Form.Storage.Previous, V);
  EXPECT_TRUE(whyNotChebyshev(Form));
}

TEST(LinearForm, GhostsAfterTheSweepNeedAWarmUp) {
  const LinearForm Form = formOf(line(
      true, {sweep(V, mean(U)), stage(integer(0), integer(1), V, cell(V, 1)),
             stage(end(-1), end(0), V, cell(V, -2))}));
  EXPECT_EQ(
      Form.Storage.Boundaries[0],
      (std::array{BoundaryCondition::Neumann, BoundaryCondition::Mirror}));
  EXPECT_EQ(Form.Storage.Ghosts[0], (std::array{true, true}));
  EXPECT_EQ(Form.Storage.WarmUp, 2);
}

TEST(LinearForm, ATimeDependentBoundaryIsReadAStepLater) {
  const LinearForm Form = formOf(
      line(true, {sweep(V, mean(U)), stage(integer(0), integer(1), V,
                                           convert(step(), Type::F64))}));
  EXPECT_EQ(Form.Storage.TimeDependent,
            (std::vector<std::vector<BoundaryStore>>{{{1, 0, 1}}}));
}

TEST(LinearForm, AnEdgeUpdateAndAMirroredIndexAreOneCondition) {
  const auto Sum = [](Expr Left, Expr Right) {
    return binary(Op::Multiply, real(0.5), binary(Op::Add, Left, Right));
  };
  const auto Mirrored = [](int64_t Offset) {
    return load(
        {U,
         {indexUnder(BoundaryCondition::Mirror, Offset, integer(0), end(0))}},
        Type::F64);
  };
  const Stage Indexed =
      stage(integer(0), end(0), V, Sum(Mirrored(-1), Mirrored(1)));
  const Region ByEdges =
      line(true, {stage(integer(0), integer(1), V, Sum(cell(U, 1), cell(U, 1))),
                  sweep(V, mean(U)),
                  stage(end(-1), end(0), V, Sum(cell(U, -1), cell(U, -1)))});
  for (const Region &R : {line(true, {Indexed}), ByEdges}) {
    const LinearForm Form = formOf(R);
    EXPECT_EQ(
        Form.Storage.Boundaries[0],
        (std::array{BoundaryCondition::Mirror, BoundaryCondition::Mirror}));
    EXPECT_EQ(Form.Storage.Ghosts[0], (std::array{false, false}));
    ASSERT_EQ(Form.Stages.size(), 1);
    EXPECT_EQ(Form.Stages[0].Stores[0].Value, Indexed.Stores[0].Value);
  }
}

TEST(LinearForm, StopsOnlyOnASmallChange) {
  for (const Op Test : {Op::Less, Op::Greater}) {
    Region R = line(true, {sweep(V, mean(U))});
    R.Reductions = {
        {"change", Type::F64, Reduction::Operator::Maximum, real(0)}};
    R.Stages[0].ReductionUpdates = {
        {0, call("fabs", {binary(Op::Subtract, mean(U), cell(U))}, Type::F64)}};
    R.SyncPoints.emplace_back().When =
        binary(Test, reduced(0, Type::F64), real(1e-6));
    if (Test == Op::Less)
      EXPECT_EQ(formOf(R).Change, 0);
    else
      EXPECT_THROW(formOf(R), std::logic_error);
  }
}

} // namespace
