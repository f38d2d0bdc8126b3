#include "analysis/LinearStore.h"

#include "ir/Printer.h"
#include "ir/Text.h"

#include <algorithm>

namespace stencilc::analysis {

using namespace ir;

/// A leaf is a call of this name, which no C function can have.
constexpr const char *LeafName = "long double";

Expr weightLeaf(Expr Value) { return call(LeafName, {Value}, Type::F64); }

Expr valueOfLeaf(Expr Weight) {
  return Weight->Kind == Op::Call && Weight->Callee == LeafName
             ? Weight->Operands[0]
             : nullptr;
}

static bool isState(const Region &R, Expr E) {
  return (E->Kind == Op::Load && isWritten(R, E->Element.Buffer)) ||
         (E->Kind == Op::Lookup && isWritten(R, E->Number));
}

bool readsState(const Region &R, Expr E) {
  return std::ranges::any_of(nodesOf({E}),
                             [&](Expr N) { return isState(R, N); });
}

static Expr one() { return weightLeaf(real(1)); }

/// Applies `Change` to each pair of matching coefficients. Null stands for 0.
template <typename Function>
static LinearStore combine(const LinearStore &A, const LinearStore &B,
                           Function Change) {
  const auto WeightIn = [](const LinearStore &Form, Expr Load) {
    const auto Entry = Form.Weights.find(Load);
    return Entry == Form.Weights.end() ? nullptr : Entry->second;
  };
  LinearStore Sum;
  for (const LinearStore *Form : {&A, &B})
    for (const auto &[Load, Weight] : Form->Weights)
      Sum.Weights[Load] = Change(WeightIn(A, Load), WeightIn(B, Load));
  if (A.Source || B.Source)
    Sum.Source = Change(A.Source, B.Source);
  return Sum;
}

static LinearStore add(Op Kind, const LinearStore &A, const LinearStore &B) {
  LinearStore Sum = combine(A, B, [&](Expr Left, Expr Right) {
    if (Left && Right)
      return binary(Kind, Left, Right);
    return Left ? Left : Kind == Op::Add ? Right : unary(Op::Negate, Right);
  });
  Sum.Gain = A.Gain && B.Gain ? binary(Op::Add, A.Gain, B.Gain)
             : A.Gain         ? A.Gain
                              : B.Gain;
  return Sum;
}

static LinearStore scale(Op Kind, const LinearStore &A, Expr Factor) {
  LinearStore Scaled = combine(A, {}, [&](Expr Weight, Expr) {
    return Kind == Op::Multiply && Weight == one()
               ? weightLeaf(Factor)
               : binary(Kind, Weight, weightLeaf(Factor));
  });
  // The operand is a partial result too, so a factor never lowers the bound.
  Expr Size = call("fabs", {convert(Factor, Type::F64)}, Type::F64);
  Scaled.Gain = binary(Kind, A.Gain,
                       weightLeaf(call(Kind == Op::Multiply ? "fmax" : "fmin",
                                       {Size, real(1)}, Type::F64)));
  return Scaled;
}

static LinearStore choose(Expr Condition, const LinearStore &A,
                          const LinearStore &B) {
  Expr Zero = weightLeaf(real(0));
  LinearStore Chosen = combine(A, B, [&](Expr IfTrue, Expr IfFalse) {
    return IfTrue == IfFalse ? IfTrue
                             : select(Condition, IfTrue ? IfTrue : Zero,
                                      IfFalse ? IfFalse : Zero);
  });
  Chosen.Gain =
      select(Condition, A.Gain ? A.Gain : Zero, B.Gain ? B.Gain : Zero);
  return Chosen;
}

namespace {

/// The linear forms of the nodes that load written cells. Any other node is a
/// source term.
struct Forms {
  std::map<Expr, LinearStore, ById> Known;

  bool has(Expr E) const { return Known.contains(E); }
  LinearStore of(Expr E) const {
    if (has(E))
      return Known.at(E);
    const bool Zero = E->Kind == Op::Real && E->RealValue == 0;
    return {{}, Zero ? nullptr : weightLeaf(E)};
  }

  std::optional<LinearStore> derive(Expr E) const {
    const std::vector<Expr> &Of = E->Operands;
    switch (E->Kind) {
    case Op::Load:
      return LinearStore{{{E, one()}}, nullptr, one()};
    case Op::Convert:
      return of(Of[0]);
    case Op::Negate:
      return add(Op::Subtract, {}, of(Of[0]));
    case Op::Add:
    case Op::Subtract:
      return add(E->Kind, of(Of[0]), of(Of[1]));
    case Op::Multiply:
    case Op::Divide:
      if (!has(Of[1]))
        return scale(E->Kind, of(Of[0]), Of[1]);
      if (!has(Of[0]) && E->Kind == Op::Multiply)
        return scale(E->Kind, of(Of[1]), Of[0]);
      return std::nullopt;
    case Op::Select:
      if (!has(Of[0]))
        return choose(Of[0], of(Of[1]), of(Of[2]));
      return std::nullopt;
    default:
      return std::nullopt;
    }
  }
};

} // namespace

Result<LinearStore> linearize(const Region &R, const Store &S) {
  const Type Stored = R.Buffers[S.Element.Buffer].Element;
  Expr Value = S.Condition
                   ? select(S.Condition, S.Value, load(S.Element, Stored))
                   : S.Value;
  Forms All;
  for (Expr E : nodesOf({Value})) {
    if (!isState(R, E) &&
        std::ranges::none_of(E->Operands, [&](Expr In) { return All.has(In); }))
      continue;
    std::optional<LinearStore> Form = All.derive(E);
    if (!Form || !isReal(E->ValueType))
      return NotApplicable{
          cat("'", print(R, E), "' is not linear in the cells")};
    if (sizeOf(E->ValueType) < sizeOf(Stored))
      return NotApplicable{cat("'", print(R, E), "' is rounded to float")};
    All.Known[E] = std::move(*Form);
  }
  return All.of(Value);
}

} // namespace stencilc::analysis
