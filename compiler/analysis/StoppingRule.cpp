#include "analysis/StoppingRule.h"

#include "analysis/Trend.h"
#include "ir/Text.h"

#include <algorithm>
#include <set>

namespace stencilc::analysis {

using namespace ir;

static bool isTruth(Expr E) {
  if (E->Kind == Op::Select)
    return isTruth(E->Operands[1]) && isTruth(E->Operands[2]);
  return isComparison(E->Kind) || E->Kind == Op::Not || constantOf(E) == 0 ||
         constantOf(E) == 1;
}

static std::optional<double> numberOf(Expr E) {
  if (E->Kind == Op::Real)
    return E->RealValue;
  return constantOf(E);
}

/// How `E` moves from step to step, given that the step's number rises and the
/// largest change falls. Counters are taken not to wrap.
static unsigned trendOf(Expr E) {
  if (!(E->Variation & (WithStep | WithCarried | WithReduced)))
    return Flat;
  const std::vector<Expr> &Of = E->Operands;
  const auto OfTruth = [](Expr Value) {
    const unsigned Moves = trendOf(Value);
    return Moves == Flat || isTruth(Value) ? Moves : Either;
  };
  switch (E->Kind) {
  case Op::Step:
    return Rises;
  case Op::Reduced:
    return Falls;
  case Op::Convert:
    return trendOf(Of[0]);
  case Op::Not:
    return reversed(OfTruth(Of[0]));
  case Op::Add:
    return trendOf(Of[0]) | trendOf(Of[1]);
  case Op::Subtract:
  case Op::Greater:
  case Op::GreaterEqual:
    return trendOf(Of[0]) | reversed(trendOf(Of[1]));
  case Op::Less:
  case Op::LessEqual:
    return reversed(trendOf(Of[0])) | trendOf(Of[1]);
  case Op::Multiply:
  case Op::Divide:
    for (int Side = E->Kind == Op::Divide; Side < 2; ++Side)
      if (const std::optional<double> Factor = numberOf(Of[Side]))
        return *Factor < 0 ? reversed(trendOf(Of[!Side])) : trendOf(Of[!Side]);
    return Either;
  case Op::NotEqual:
    return constantOf(Of[1]) == 0 ? OfTruth(Of[0]) : Either;
  case Op::Equal:
    return constantOf(Of[1]) == 0 ? reversed(OfTruth(Of[0])) : Either;
  case Op::Select: {
    const unsigned Test = OfTruth(Of[0]),
                   Arms = trendOf(Of[1]) | trendOf(Of[2]);
    if (Test == Flat)
      return Arms;
    if (isTruth(E) && (constantOf(Of[1]) == 1 || constantOf(Of[2]) == 0))
      return Test | Arms;
    if (isTruth(E) && (constantOf(Of[1]) == 0 || constantOf(Of[2]) == 1))
      return reversed(Test) | Arms;
    return Either;
  }
  default:
    return Either;
  }
}

/// `d`, if the expression is |d| in one of its usual spellings.
static Expr insideAbsolute(Expr E) {
  if (E->Kind == Op::Call && E->Callee == "fabs")
    return E->Operands[0];
  if (E->Kind != Op::Select)
    return nullptr;
  Expr Test = E->Operands[0];
  const bool Less = Test->Kind == Op::Less || Test->Kind == Op::LessEqual;
  if (!Less && Test->Kind != Op::Greater && Test->Kind != Op::GreaterEqual)
    return nullptr;
  // The test is Large > Small, and the arms must be Large - Small and back.
  Expr Large = Test->Operands[Less], Small = Test->Operands[!Less];
  const auto IsDifference = [](Expr Arm, Expr A, Expr B) {
    return Arm == binary(Op::Subtract, A, B) ||
           (numberOf(B) == 0 && Arm == A) ||
           (numberOf(A) == 0 && Arm == unary(Op::Negate, B));
  };
  if (!IsDifference(E->Operands[1], Large, Small) ||
      !IsDifference(E->Operands[2], Small, Large))
    return nullptr;
  return E->Operands[numberOf(Large) == 0 ? 2 : 1];
}

/// Two values whose difference is `Change`.
static std::optional<std::array<Expr, 2>> sidesOf(const Stage &S, Expr Change) {
  for (const Store &Assignment : S.Stores)
    for (int Side = 0; Assignment.Value->Kind == Op::Add && Side < 2; ++Side)
      if (Assignment.Value->Operands[Side] == Change)
        return {{Assignment.Value, Assignment.Value->Operands[!Side]}};
  if (Change->Kind == Op::Subtract)
    return {{Change->Operands[0], Change->Operands[1]}};
  return std::nullopt;
}

/// Whether the update takes |new - old| at every point that a sweep changes.
static bool measuresChange(const SymbolicGrid &Grid,
                           const ExecutionTrace &Trace, int Number,
                           const ReductionUpdate &Term) {
  const Region &R = *Grid.Source;
  const Stage &S = R.Stages[Number];
  Expr Change = insideAbsolute(Term.Value);
  const auto Sides = Change ? sidesOf(S, Change) : std::nullopt;
  const Stage &Sweep = R.Stages[Grid.FirstSweep];
  if (!Sides || S.Points || !S.Congruences.empty() ||
      (Term.Condition &&
       !std::ranges::count(Sweep.Stores, Term.Condition, &Store::Condition)))
    return false;

  size_t Measured = 0;
  SymbolicMemory Cells = Trace.AtStepStart[Trace.Settled];
  const PointCallback Count = [&](int Stage, const Offsets &Point,
                                  const SymbolicMemory &Before,
                                  const std::vector<SymbolicValue> &Values) {
    if (Stage != Number || !Grid.isInterior(Point))
      return;
    const auto LevelOf = [&](Expr E) {
      SymbolicValue Value;
      const auto Stored = std::ranges::find(S.Stores, E, &Store::Value);
      if (E->Kind == Op::Load && isWritten(R, E->Element.Buffer) &&
          E->Element == Access{E->Element.Buffer})
        Value = read(Grid, Before, Trace.Settled, {E->Element.Buffer}, Point);
      else if (Stored != S.Stores.end())
        Value = Values[Stored - S.Stores.begin()];
      return Value.Point == Point ? Value.Level : -1;
    };
    const auto [Old, New] =
        std::minmax({LevelOf((*Sides)[0]), LevelOf((*Sides)[1])});
    Measured += Old >= Trace.Settled * Grid.Sweeps && New == Old + 1;
  };
  runStep(Grid, Cells, Trace.Settled, Count);
  return Measured == Grid.interior().size();
}

Result<std::optional<int>> findTestedChange(const SymbolicGrid &Grid,
                                            const ExecutionTrace &Trace) {
  const Region &R = *Grid.Source;
  std::set<int> Tested;
  for (const SyncPoint &P : R.SyncPoints) {
    if (!(P.When->Variation & WithReduced))
      continue;
    if (!isTruth(P.When) || trendOf(P.When) & Falls)
      return NotApplicable{cat(P.What, " is not a plain test against a limit")};
    for (Expr E : nodesOf({P.When}))
      if (E->Kind == Op::Reduced)
        Tested.insert(E->Number);
  }
  if (Tested.empty())
    return std::nullopt;
  const int Number = *Tested.begin();
  const Reduction &Limited = R.Reductions[Number];
  if (Tested.size() == 1 && Limited.Kind == Reduction::Operator::Maximum &&
      Limited.ValueType == Type::F64)
    for (size_t Stage = 0; Stage < R.Stages.size(); ++Stage)
      for (const ReductionUpdate &Term : R.Stages[Stage].ReductionUpdates)
        if (Term.Reduction == Number &&
            measuresChange(Grid, Trace, Stage, Term))
          return Number;
  return NotApplicable{cat("the loop tests '", Limited.Name,
                           "', which is not the largest change of a double")};
}

} // namespace stencilc::analysis
