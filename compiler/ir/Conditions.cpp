#include "ir/Conditions.h"

#include <algorithm>
#include <map>
#include <utility>

namespace stencilc::ir {
namespace {

Expr truthConstant(bool Holds) { return integer(Holds, Type::I32); }

Expr bothHold(Expr A, Expr B) { return constantOf(B) == 1 ? A : both(A, B); }

/// Rewrites a value as the condition that it is, or is not, zero.
class ConditionRewriter {
public:
  /// A leaf that fails `IsKnown` is taken to have whichever value is asked for.
  explicit ConditionRewriter(ExprTest IsKnown) : IsKnown(std::move(IsKnown)) {}

  Expr operator()(Expr E, bool Holds) {
    Expr &Result = Done[{E->Id, Holds}];
    if (!Result)
      Result = rewriteNode(E, Holds);
    return Result;
  }

private:
  Expr ofSelection(Expr Test, Expr Then, Expr Else) {
    Expr Yes = (*this)(Test, true), No = (*this)(Test, false);
    if (constantOf(Else) == 0)
      return bothHold(Yes, Then);
    if (constantOf(Then) == 0)
      return bothHold(No, Else);
    if (constantOf(Then) == 1)
      return anyOf(Yes, Else);
    if (constantOf(Else) == 1)
      return anyOf(No, Then);
    return IsKnown(Test) ? select(Yes, Then, Else)
                         : anyOf(bothHold(Yes, Then), bothHold(No, Else));
  }

  /// A conversion of an integer, or its comparison with a constant. Null if it
  /// is a leaf.
  Expr ofInteger(Expr E, bool Holds) {
    Expr Value = E->Operands[0];
    if (E->Kind == Op::Convert
            ? isBoolean(Value) ||
                  sizeOf(E->ValueType) >= sizeOf(Value->ValueType)
            : (E->Kind == Op::Equal || E->Kind == Op::NotEqual) &&
                  constantOf(E->Operands[1]) == 0)
      return (*this)(Value, Holds != (E->Kind == Op::Equal));
    const auto With = [&](Expr Arm) {
      std::vector<Expr> Operands = E->Operands;
      Operands[0] = Arm;
      return (*this)(withOperands(E, Operands), Holds);
    };
    if (Value->Kind == Op::Select)
      return ofSelection(Value->Operands[0], With(Value->Operands[1]),
                         With(Value->Operands[2]));
    if (isTruthValue(Value))
      return ofSelection(Value, With(integer(1, Value->ValueType)),
                         With(integer(0, Value->ValueType)));
    return nullptr;
  }

  Expr rewriteNode(Expr E, bool Holds) {
    const std::vector<Expr> &Of = E->Operands;
    if (const auto Known = constantOf(E))
      return truthConstant((*Known != 0) == Holds);
    if (E->Kind == Op::Not)
      return (*this)(Of[0], !Holds);
    if (E->Kind == Op::Select)
      return ofSelection(Of[0], (*this)(Of[1], Holds), (*this)(Of[2], Holds));
    if (E->Kind == Op::BitOr)
      return ofSelection(Of[0], truthConstant(Holds), (*this)(Of[1], Holds));
    if (E->Kind == Op::BitAnd && isBoolean(E))
      return ofSelection(Of[0], (*this)(Of[1], Holds), truthConstant(!Holds));
    if ((E->Kind == Op::Convert ||
         (isComparison(E->Kind) && constantOf(Of[1]))) &&
        isInteger(Of[0]->ValueType))
      if (Expr Inner = ofInteger(E, Holds))
        return Inner;
    if (!IsKnown(E))
      return truthConstant(true);
    Expr Fails = unary(Op::Not, E);
    return !Holds ? Fails : isComparison(E->Kind) ? E : unary(Op::Not, Fails);
  }

  ExprTest IsKnown;
  std::map<std::pair<unsigned, bool>, Expr> Done;
};

} // namespace

bool isBoolean(Expr E) {
  const std::vector<Expr> &Of = E->Operands;
  if (E->Kind == Op::Select)
    return isTruthValue(E) || (isBoolean(Of[1]) && isBoolean(Of[2]));
  if (E->Kind == Op::Convert || E->Kind == Op::BitOr || E->Kind == Op::BitAnd)
    return isInteger(E->ValueType) && std::ranges::all_of(Of, isBoolean);
  return isTruthValue(E) || constantOf(E) == 0 || constantOf(E) == 1;
}

Expr anyOf(Expr A, Expr B) {
  if (constantOf(B))
    return B->Number ? B : A;
  return A == B ? A : either(A, B);
}

Expr asCondition(Expr E) {
  return possibly(E, [](Expr) { return true; });
}

Expr possibly(Expr E, const ExprTest &IsKnown) {
  return ConditionRewriter(IsKnown)(E, true);
}

Expr whenReaches(Expr E, const ExprTest &IsWanted, const ExprTest &IsKnown) {
  ConditionRewriter Possibly(IsKnown);
  std::map<Expr, Expr, ById> When;
  for (Expr N : nodesOf({E})) {
    Expr Reaches = truthConstant(IsWanted(N));
    for (size_t Place = 0; Place < N->Operands.size(); ++Place) {
      Expr Inner = When.at(N->Operands[Place]);
      if (N->Kind == Op::Select && Place > 0 && constantOf(Inner) != 0)
        Inner = bothHold(Possibly(N->Operands[0], Place == 1), Inner);
      Reaches = anyOf(Reaches, Inner);
    }
    When[N] = Reaches;
  }
  return When.at(E);
}

} // namespace stencilc::ir
