#include "kernel/passes/Widen.h"

#include <algorithm>

namespace stencilc::kernel {
namespace {

class Widener {
public:
  Widener(Expr Counter, int LaneBytes, std::unordered_map<Expr, Expr> PerLane)
      : Counter(Counter), Mask(maskOfSize(LaneBytes)),
        Widened(std::move(PerLane)) {}

  /// `E` itself if all lanes agree on it, and otherwise a vector or a mask.
  Expr widen(Expr E) {
    if (const auto Known = Widened.find(E); Known != Widened.end())
      return Known->second;
    return Widened[E] = varies(E) ? widenNode(E) : E;
  }

  Expr vectorOf(Expr E) {
    Expr Wide = widen(E);
    if (Wide->ValueType.isMask())
      return convert(unary(ir::Op::Negate, Wide), vector(E->ValueType.Element));
    return Wide == E ? splat(E) : Wide;
  }

  Expr maskOf(Expr E) {
    Expr Wide = widen(E);
    const Type Lane = scalar(Mask.Element);
    if (constantOf(E))
      return splat(integer(E->Number ? -1 : 0, Lane), Mask.Kind);
    if (Wide == E)
      return splat(select(E, integer(-1, Lane), integer(0, Lane)), Mask.Kind);
    if (Wide->ValueType.isMask())
      return Wide;
    return compare(ir::Op::NotEqual, Wide, operandOf(zero(E->ValueType)), Mask);
  }

private:
  bool varies(Expr E) {
    return E == Counter || std::ranges::any_of(E->Operands, [&](Expr Operand) {
             return widen(Operand) != Operand;
           });
  }

  /// C itself spreads a real scalar over the lanes.
  Expr operandOf(Expr E) {
    return E->ValueType.isReal() ? widen(E) : vectorOf(E);
  }

  Expr widenSelection(Expr E) {
    const std::vector<Expr> &Of = E->Operands;
    const auto Arm = [&](Expr Value) {
      return E->IsTruth ? maskOf(Value) : vectorOf(Value);
    };
    return select(widen(Of[0]) == Of[0] ? Of[0] : maskOf(Of[0]), Arm(Of[1]),
                  Arm(Of[2]));
  }

  Expr widenNode(Expr E) {
    Node Wide = *E;
    Wide.ValueType = vector(E->ValueType.Element);
    std::vector<Expr> &Of = Wide.Operands;
    // A narrower counter gets lanes of its own width straight away.
    if (E == Counter ||
        (E->Kind == Op::Convert && Of[0] == Counter && !E->ValueType.isReal()))
      return intern({Op::Ramp, Wide.ValueType, {E}});
    if (E->Kind == Op::Select)
      return widenSelection(E);
    if (E->is(ir::Op::Not))
      return unary(ir::Op::Complement, maskOf(Of[0]));
    if (E->Kind == Op::Binary) {
      Of = {operandOf(Of[0]), operandOf(Of[1])};
      Wide.ValueType = E->IsTruth ? Mask : Wide.ValueType;
    } else if (E->Kind == Op::Comma) {
      Of = {widen(Of[0]), vectorOf(Of[1])};
    } else if (E->Kind == Op::Lookup) {
      Of[1] = vectorOf(Of[1]);
    } else if (E->Kind != Op::Load) {
      for (Expr &Operand : Of)
        Operand = vectorOf(Operand);
    }
    return intern(std::move(Wide));
  }

  Expr Counter;
  Type Mask;
  std::unordered_map<Expr, Expr> Widened;
};

} // namespace

Point widen(const Point &Work, Expr Counter, int LaneBytes,
            const std::unordered_map<Expr, Expr> &PerLane) {
  Widener Lanes(Counter, LaneBytes, PerLane);
  Point Wide;
  for (Expr Value : Work.Discarded)
    Wide.Discarded.push_back(Lanes.widen(Value));
  for (const auto &[Target, Value, Condition, Accumulates] : Work.Assignments)
    Wide.Assignments.push_back({Lanes.widen(Target), Lanes.vectorOf(Value),
                                Condition ? Lanes.maskOf(Condition) : nullptr,
                                Accumulates});
  return Wide;
}

} // namespace stencilc::kernel
