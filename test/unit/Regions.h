// Small regions, built without the front end.
#ifndef STENCILC_TEST_UNIT_REGIONS_H
#define STENCILC_TEST_UNIT_REGIONS_H

#include "plan/Plan.h"

namespace stencilc::test {

using Offsets = std::vector<std::array<int64_t, ir::MaxAxes>>;

inline Offsets star(int Axes, int Radius) {
  Offsets All = {{}};
  for (int Axis = 0; Axis < Axes; ++Axis)
    for (int Away = -Radius; Away <= Radius; ++Away)
      if (Away != 0)
        All.emplace_back()[Axis] = Away;
  return All;
}

/// Sums the reads over [0, n) on each axis, in place or into a second array
/// that then trades places with the first.
inline ir::Region sumOf(int Axes, const Offsets &Reads, bool InPlace = false,
                        ir::Index::Form Edges = ir::Index::Form::Plain) {
  using namespace ir;
  Region R;
  R.Axes = Axes;
  R.Parameters = {{"n", Type::I64}, {"u", Type::Pointer}, {"v", Type::Pointer}};
  Expr N = parameter(0, Type::I64), Stride = integer(8);
  R.Steps = N;
  Buffer U{.Name = "u", .Base = parameter(1, Type::Pointer)};
  Stage S;
  for (int Axis = Axes - 1; Axis >= 0; --Axis) {
    U.Stride[Axis] = Stride;
    Stride = binary(Op::Multiply, Stride, N);
    S.Order.insert(S.Order.begin(), {Axis});
    S.Domain[Axis] = {{integer(0)}, {N}};
  }
  R.Buffers = {U};
  if (!InPlace) {
    R.Buffers.push_back(U);
    R.Buffers[1].Base = parameter(2, Type::Pointer);
    R.Buffers[0].Successor = 1;
    R.Buffers[1].Successor = 0;
  }
  Expr Sum = nullptr;
  for (const auto &Read : Reads) {
    Access Element;
    for (int Axis = 0; Axis < Axes; ++Axis)
      Element.At[Axis] = Edges == Index::Form::Plain || Read[Axis] == 0
                             ? Index{.Offset = Read[Axis]}
                             : Index{Edges, Read[Axis], integer(0), N};
    Expr Value = load(Element, Type::F64);
    Sum = Sum ? binary(Op::Add, Sum, Value) : Value;
  }
  S.Stores = {{Access{!InPlace}, Sum}};
  R.Stages = {S};
  return R;
}

inline plan::Plan planOf(const ir::Region &R) {
  plan::Options Asked;
  Asked.NoFastForward = true;
  return std::get<plan::Plan>(plan::makePlan(R, Asked));
}

} // namespace stencilc::test

#endif
