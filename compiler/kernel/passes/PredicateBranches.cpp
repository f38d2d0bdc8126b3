#include "kernel/passes/PredicateBranches.h"

#include "kernel/Effects.h"
#include "kernel/passes/VectorMacros.h"

#include <algorithm>
#include <cmath>

namespace stencilc::kernel {
namespace {

/// Whether an arm takes longer than a branch that is sometimes mispredicted.
bool isCostly(Choose::Arm &Arm) {
  constexpr int Costly = 16;
  std::vector<Expr> Roots = Arm.Values;
  int Cost = 0;
  for (Stmt &S : Arm.Body) {
    for (const Expr *E : expressionsOf(S))
      Roots.push_back(*E);
    if (Choose *Inner = S.as<Choose>())
      Cost += std::ranges::any_of(Inner->Arms, isCostly) ? Costly : 2;
  }
  for (Expr N : nodesOf(Roots))
    if (N->ValueType.hasLanes() && !N->Operands.empty())
      Cost += N->is(ir::Op::Divide) || N->Number > 1 ? Costly / 2 : 1;
  return Cost >= Costly;
}

/// Puts an arm behind a test that some lane takes it.
void skipIfIdle(Expr Lanes, Choose::Arm &Arm) {
  Choose Test{intrinsic("STENCILC_ANY", {Lanes}, Int)};
  for (Expr Value : Arm.Values) {
    const Type T = Value->ValueType;
    Test.Results.push_back(variable("", T));
    Test.Arms[1].Values.push_back(splat(zero(scalar(T.Element)), T.Kind));
  }
  Test.Arms[0] = {std::move(Arm.Body), Arm.Values};
  Arm.Values = Test.Results;
  Arm.Body = {std::move(Test)};
}

/// Rewrites the statements that run in some lanes only.
class Predicator {
public:
  /// `Active` is the mask of those lanes, or null for all.
  Predicator(int LaneBytes, Expr Active)
      : LaneBytes(LaneBytes), Active(Active) {}

  /// `Values` are evaluated after the block, and are rewritten in place.
  Block run(Block Body, std::vector<Expr> &Values) {
    Block Out;
    for (Stmt &S : Body) {
      for (Expr *E : expressionsOf(S))
        *E = predicate(*E);
      if (const Let *Binding = S.as<Let>();
          Binding && NaNWhereIdle.contains(Binding->Value))
        NaNWhereIdle.insert(Binding->Variable);
      Choose *Choice = S.as<Choose>();
      if (Choice && Choice->Condition->ValueType.isMask()) {
        runBothArms(*Choice, Out);
        continue;
      }
      if (Choice)
        for (Choose::Arm &Arm : Choice->Arms)
          Arm.Body = run(std::move(Arm.Body), Arm.Values);
      else
        for (Block *Inner : blocksOf(S))
          *Inner = run(std::move(*Inner));
      Out.push_back(std::move(S));
    }
    for (Expr &Value : Values)
      Value = predicate(Value);
    return Out;
  }

  Block run(Block Body) {
    std::vector<Expr> None;
    return run(std::move(Body), None);
  }

private:
  void runBothArms(Choose &Choice, Block &Out) const {
    Expr Condition = hold(Out, Choice.Condition, "condition");
    Expr Taken = hold(Out, hidden(Condition), "taken");
    for (Choose::Arm &Arm : Choice.Arms) {
      Expr Lanes =
          &Arm == &Choice.Arms[0] ? Taken : unary(ir::Op::Complement, Taken);
      Lanes = hold(Out, Active ? binary(ir::Op::BitAnd, Active, Lanes) : Lanes,
                   "active");
      const bool MaySkip = isCostly(Arm);
      Arm.Body =
          Predicator(LaneBytes, Lanes).run(std::move(Arm.Body), Arm.Values);
      if (MaySkip)
        skipIfIdle(Lanes, Arm);
      append(Out, std::move(Arm.Body));
      for (Expr &Value : Arm.Values)
        Value = hold(Out, Value);
    }
    for (size_t Number = 0; Number < Choice.Results.size(); ++Number)
      Out.emplace_back(Let{Choice.Results[Number],
                           select(Condition, Choice.Arms[0].Values[Number],
                                  Choice.Arms[1].Values[Number])});
  }

  Expr predicate(Expr E) {
    return Active ? Rewriter([&](Expr N) { return predicateNode(N); })(E) : E;
  }

  Expr predicateNode(Expr N) {
    if (!mayTrap(N) && !runsLaneByLane(N, LaneBytes))
      return N;
    if (!N->ValueType.hasLanes())
      return select(intrinsic("STENCILC_ANY", {Active}, Int), N,
                    zero(N->ValueType));
    Node Copy = *N;
    if (N->Kind == Op::Load || runsLaneByLane(N, LaneBytes)) {
      Copy.Flags |= Predicated;
      Copy.Operands.push_back(Active);
      return intern(std::move(Copy));
    }
    const bool PassesNaN = N->ValueType.isReal();
    for (Expr &Operand : Copy.Operands)
      Operand = harmless(Operand, PassesNaN);
    Expr Result = intern(std::move(Copy));
    if (PassesNaN)
      NaNWhereIdle.insert(Result);
    return Result;
  }

  /// Arithmetic on one quiet NaN raises nothing whatever the other operand is.
  /// A comparison or a conversion to an integer needs a number.
  Expr harmless(Expr Operand, bool PassesNaN) const {
    const bool IsScalar = !Operand->ValueType.hasLanes();
    if (PassesNaN
            ? IsScalar || NaNWhereIdle.contains(Operand)
            : Operand->Kind == Op::Real && !std::isnan(realValueOf(Operand)))
      return Operand;
    return masked(PassesNaN ? "STENCILC_OR_NAN" : "STENCILC_OR_ZERO", Active,
                  {IsScalar ? splat(Operand) : Operand});
  }

  int LaneBytes;
  Expr Active;
  std::unordered_set<Expr> NaNWhereIdle;
};

} // namespace

void predicateBranches(Function &F) {
  if (F.LaneBytes)
    F.Body = Predicator(F.LaneBytes, nullptr).run(std::move(F.Body));
}

} // namespace stencilc::kernel
