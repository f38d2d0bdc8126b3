// Recognises reductions: scalars in which a sweep accumulates a sum, a maximum,
// a minimum or a flag. Each becomes a ReductionUpdate effect:
//
//   if (d > most) most = d;   =>   reduction0 (maximum) takes d
#include "frontend/eval/Evaluator.h"

#include "frontend/eval/Names.h"
#include "ir/Conditions.h"

#include <algorithm>

namespace stencilc::frontend {
namespace {

using Kind = ir::Reduction::Operator;

/// Takes apart the value that an iteration leaves in the scalar, from the last
/// update back to `Old`, the value that it found there.
struct ReductionMatcher {
  struct Term {
    Expr Value;
    PathCondition When;
    Expr Update;
  };

  Expr Old;
  const std::vector<SweepReduction> &Known;
  SweepReduction Matched{};
  bool HasKind = false;
  std::vector<Term> Terms{};
  /// Inner sweeps' reductions that are part of this one.
  std::vector<int> Inner{};
  /// For a flag: the one constant that the sweep may assign to it.
  Expr Flag = nullptr;
  bool FlagIsOred = false;
  /// Branches share their parts, so the paths through them can be very many.
  int VisitsLeft = 5000;

  bool uses(Expr E) const { return contains(E, Old); }

  bool setKind(Kind New) {
    const bool Agrees = !HasKind || Matched.Kind == New;
    HasKind = true;
    Matched.Kind = New;
    return Agrees;
  }

  /// `E` without the conversion that widens a `float` accumulator before use.
  Expr narrow(Expr E) const {
    return E->Kind == Op::Convert && E->Operands[0]->ValueType == Old->ValueType
               ? E->Operands[0]
               : E;
  }

  bool add(Kind As, Expr Whole, Expr Running, Expr Value,
           const PathCondition &When) {
    Running = narrow(Running);
    if (uses(Value) || Flag || !setKind(As) || !read(Running, When))
      return false;
    Terms.push_back(
        {ir::convert(Value, Old->ValueType), When,
         substitute(Whole, Running, ir::reduced(0, Old->ValueType))});
    return true;
  }

  /// Matches `s + x`, `s - x`, `fmax(s, x)` or `fmin(s, x)`. The result may be
  /// rounded to the accumulator's type. That commutes with a maximum, since
  /// rounding is monotonic, but not with a sum.
  bool readOperation(Expr Whole, const PathCondition &When) {
    const bool Rounds = Whole->Kind == Op::Convert;
    Expr E = Rounds ? Whole->Operands[0] : Whole;
    if (E->Operands.size() != 2 ||
        isReal(E->ValueType) != isReal(Old->ValueType))
      return false;
    const int Side = uses(E->Operands[0]) ? 0 : 1;
    Expr Running = E->Operands[Side], Value = E->Operands[1 - Side];
    if (E->Kind == Op::Add || (E->Kind == Op::Subtract && Side == 0)) {
      if (isReal(E->ValueType) && sizeOf(E->ValueType) < sizeOf(Old->ValueType))
        return false;
      // In `s = s + a + b`, a `float` is not rounded between two `double`
      // terms.
      Matched.Regrouped |=
          isReal(E->ValueType) && Whole->ValueType != Old->ValueType;
      return add(Kind::Sum, Whole, Running,
                 E->Kind == Op::Add ? Value : ir::unary(Op::Negate, Value),
                 When);
    }
    Matched.SkipsNaN = true;
    const std::optional<Kind> Extreme = extremeTakenBy(E);
    return Extreme && add(*Extreme, Whole, Running, Value, When);
  }

  /// Matches `x > s ? x : s` and its variations.
  bool readComparison(Expr Whole, const PathCondition &When) {
    Expr E = Whole->Kind == Op::Convert ? Whole->Operands[0] : Whole;
    if (E->Kind != Op::Select)
      return false;
    Expr Test = bareTest(E->Operands[0]);
    if (Test->Kind < Op::Less || Test->Kind > Op::GreaterEqual)
      return false;
    const int Side = uses(Test->Operands[0]) ? 0 : 1;
    Expr Running = Test->Operands[Side], Value = Test->Operands[1 - Side];
    const int Arm = uses(E->Operands[1]) ? 2 : 1;
    if (narrow(E->Operands[3 - Arm]) != narrow(Running) ||
        ir::convert(Value, E->ValueType) != E->Operands[Arm] ||
        (Value->ValueType != Old->ValueType &&
         !(isReal(Value->ValueType) && isReal(Old->ValueType))))
      return false;
    const bool Greater = Test->Kind >= Op::Greater;
    const bool Strict = Test->Kind == Op::Less || Test->Kind == Op::Greater;
    Matched.OrderMatters |= isReal(Old->ValueType) && (Arm == 2 || !Strict);
    return add((Greater == (Side == 1)) == (Arm == 1) ? Kind::Maximum
                                                      : Kind::Minimum,
               Whole, Running, Value, When);
  }

  /// Matches setting a flag under a condition.
  bool raise(Expr Value, bool Ored, const PathCondition &When) {
    if ((Flag ? Flag != Value || FlagIsOred != Ored : HasKind) || When.empty())
      return false;
    Flag = Value;
    FlagIsOred = Ored;
    Terms.push_back({ir::integer(1, Type::I32), When, nullptr});
    return setKind(Kind::Maximum);
  }

  bool read(Expr E, PathCondition When) {
    if (E == Old)
      return true;
    if (--VisitsLeft < 0)
      return false;
    if (ir::constantOf(E))
      return raise(E, false, When);
    if (!uses(E))
      return false;
    const std::vector<Expr> &Operands = E->Operands;
    if (const auto Id = reductionIdOf(E)) {
      Inner.push_back(*Id);
      return !Flag && setKind(Known[*Id].Kind) && read(Operands[1], When);
    }
    if (E->Kind == Op::BitOr && Operands[0] == Old &&
        (ir::isComparison(bareTest(Operands[1])->Kind))) {
      When.push_back(Operands[1]);
      return raise(ir::integer(1, E->ValueType), true, When);
    }
    if (E->Kind != Op::Select || uses(Operands[0]))
      return readComparison(E, When) || readOperation(E, When);
    // The flag of an inner sweep becomes this sweep's.
    if (const auto Id = reductionIdOf(Operands[0])) {
      const bool Ored = Operands[1]->Kind == Op::BitOr;
      Inner.push_back(*Id);
      const size_t Before = Terms.size();
      const bool Raised =
          Operands[2] == Old &&
          !uses(Ored ? Operands[1]->Operands[1] : Operands[1]) &&
          Known[*Id].Name.empty() &&
          raise(Ored ? Operands[1]->Operands[1] : Operands[1], Ored,
                {Operands[0]});
      Terms.resize(Before);
      return Raised;
    }
    // The arms share the updates that came before the branch.
    for (const int Arm : {1, 2})
      if (Expr Shared = Operands[3 - Arm];
          Shared != Old && uses(Shared) && contains(Operands[Arm], Shared)) {
        When.push_back(Arm == 1 ? Operands[0] : negation(Operands[0]));
        return read(Shared, {When.begin(), When.end() - 1}) &&
               read(substitute(Operands[Arm], Shared, Old), When);
      }
    PathCondition Otherwise = When;
    When.push_back(Operands[0]);
    Otherwise.push_back(negation(Operands[0]));
    return read(Operands[1], When) && read(Operands[2], Otherwise);
  }
};

/// Restates the update of a flag that is 0 or 1, however it is spelled, as an
/// assignment under a condition. Null if it is no such update.
///
///   ok = ok && d < tol;   =>   if (!(d < tol)) ok = 0;
Expr asFlagUpdate(Expr Update, Expr Old, SymbolTable &Symbols) {
  // The source may skip these once the flag is set.
  const auto MayFault = [&](Expr Part) {
    return Part->Kind == Op::Lookup
               ? !Symbols.isPointer(Part) &&
                     Symbols.depends(Part->Operands[0]) & OnRead &&
                     !Symbols.baseOf(Part->Operands[0])
               : (Part->Kind == Op::Divide || Part->Kind == Op::Remainder) &&
                     isInteger(Part->ValueType) &&
                     !ir::constantOf(Part->Operands[1]);
  };
  const Type T = Old->ValueType;
  if (!isInteger(T) || std::ranges::any_of(ir::nodesOf({Update}), MayFault))
    return nullptr;
  const std::array<Expr, 2> From = {substitute(Update, Old, ir::integer(0, T)),
                                    substitute(Update, Old, ir::integer(1, T))};
  if (!std::ranges::all_of(From, ir::isBoolean))
    return nullptr;
  for (const int Final : {1, 0})
    if (ir::constantOf(ir::asCondition(From[Final])) == Final)
      return ir::select(bareTest(ir::asCondition(
                            Final ? From[0] : ir::unary(Op::Not, From[1]))),
                        ir::integer(Final, T), Old);
  return nullptr;
}

} // namespace

/// Returns the scalar's value after the open sweep, or null if it is no
/// reduction.
Expr Evaluator::matchReduction(const Node &N, Expr Scalar, Expr Initial) {
  if (Symbols.isPointer(Scalar))
    return nullptr;
  Expr Old = Symbols.previous(Scalar, Nesting.Loops.size() - 1);
  Expr Update = Current.Scalars[Scalar];
  const bool IsRestated =
      !ReductionMatcher{Old, Result.Reductions}.read(Update, {});
  Update = IsRestated ? asFlagUpdate(Update, Old, Symbols) : Update;
  ReductionMatcher Matcher{Old, Result.Reductions};
  if (!Update || !Matcher.read(Update, {}))
    return nullptr;
  const int Id = Result.Reductions.size();
  SweepReduction &Matched = Matcher.Matched;
  Matched.NeedsBoolean =
      IsRestated || std::ranges::any_of(Matcher.Inner, [&](int Inner) {
        return Result.Reductions[Inner].NeedsBoolean;
      });
  // An outer sweep that passes the flag on makes this test in its turn.
  const Symbol *Outer = Symbols.symbol(Initial, Symbol::Form::Previous);
  if (Matched.NeedsBoolean && !ir::isBoolean(Initial) &&
      !(Outer && Outer->Root == Scalar))
    return nullptr;
  Matched.Name = Matcher.Flag ? "" : nameOf(Symbols, Scalar);
  for (const ReductionMatcher::Term &Each : Matcher.Terms) {
    // If the term is a whole row's sum or extreme, the row's points contribute
    // to this reduction directly.
    if (const auto Row = reductionIdOf(Each.Value);
        Row && Result.Reductions[*Row].Kind == Matched.Kind &&
        Each.When.empty() && !Result.Reductions[*Row].IsSample &&
        !Result.Reductions[*Row].OrderMatters) {
      Expr Start = Each.Value->Operands[1];
      const bool Sums = Matched.Kind == Kind::Sum;
      if (Sums ? Start == zero(Start->ValueType)
               : Symbols.depends(Start) == 0) {
        Matcher.Inner.push_back(*Row);
        Matched.Regrouped |= Sums && isReal(Start->ValueType);
        if (!Sums)
          Initial = substitute(substitute(Each.Update, Each.Value, Start),
                               ir::reduced(0, Start->ValueType), Initial);
        continue;
      }
    }
    Effect &Added = record(Effect::Form::ReductionUpdate, N);
    Added.When.insert(Added.When.end(), Each.When.begin(), Each.When.end());
    Added.Value = Each.Value;
    Added.Update = Each.Update;
    Added.ReductionId = Id;
  }
  for (const int Inner : Matcher.Inner) {
    Matched.OrderMatters |= Result.Reductions[Inner].OrderMatters;
    Matched.SkipsNaN |= Result.Reductions[Inner].SkipsNaN;
    Matched.Regrouped |= Result.Reductions[Inner].Regrouped;
    for (Effect &Each : Result.Effects)
      Each.ReductionId = Each.ReductionId == Inner ? Id : Each.ReductionId;
    Result.Reductions[Inner].IsAbsorbed = true;
  }
  Result.Reductions.push_back(Matched);
  if (!Matcher.Flag)
    return reductionResult(Id, Initial);
  return ir::select(reductionResult(Id, zero(Type::I32)),
                    Matcher.FlagIsOred
                        ? ir::binary(Op::BitOr, Initial, Matcher.Flag)
                        : Matcher.Flag,
                    Initial);
}

ir::RejectReason whyNotUsable(int ReductionId, const Effect &User,
                              const Trace &Step) {
  using Operator = ir::Reduction::Operator;
  const SweepReduction &Used = Step.Reductions[ReductionId];
  const std::string Name = Used.Name.empty() ? "a flag" : "'" + Used.Name + "'";
  const auto IsInSameNest = [&](const Effect &Each) {
    return Each.ReductionId == ReductionId && !Each.Loops.empty() &&
           !User.Loops.empty() && Each.Loops[0] == User.Loops[0];
  };
  if (Used.IsAbsorbed || std::ranges::any_of(Step.Effects, IsInSameNest))
    return refusal(Obstacle::UnfinishedReduction, User.Where,
                   "this uses " + Name + " in the loop nest that computes it");
  const char *What = Used.IsSample || Used.Name.empty() ? "a result of"
                     : Used.Kind == Operator::Sum       ? "a sum over"
                     : Used.Kind == Operator::Maximum   ? "a maximum over"
                                                        : "a minimum over";
  return refusal(Obstacle::GlobalReduction,
                 User.Loops.empty() ? User.Where
                                    : Step.Sweeps[User.Loops[0]].Where,
                 "this must wait for " + Name + ", " + What +
                     " the whole of an earlier sweep");
}

} // namespace stencilc::frontend
