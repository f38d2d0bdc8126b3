#include "codegen/c/PointWork.h"

#include "analysis/Folds.h"
#include "codegen/c/Address.h"
#include "ir/Errno.h"

#include <cmath>

namespace stencilc::codegen {

using namespace ir;

Expr foldAnyOrder(const Region &R, int Number, Expr Value, bool KeepsZeros) {
  const Reduction &F = R.Reductions[Number];
  Expr Running = reduced(Number, F.ValueType);
  if (F.Kind == Reduction::Operator::Sum)
    return binary(Op::Add, Running, Value);
  Expr Wins =
      binary(F.Kind == Reduction::Operator::Maximum ? Op::Greater : Op::Less,
             Value, Running);
  if (analysis::orderDecides(R, Number, KeepsZeros))
    Wins = either(Wins, binary(Op::NotEqual, Value, Value));
  return select(Wins, Value, Running);
}

/// The source's `fmax` and `fmin` skip a NaN without the flag that a comparison
/// would raise, so there a NaN gives way to a number that cannot win.
static Expr comparable(const Region &R, const ReductionUpdate &Term,
                       bool KeepsZeros) {
  Expr Value = Term.Value, Update = Term.Update;
  if (Update && Update->Kind == Op::Convert)
    Update = Update->Operands[0];
  if (!Update || Update->Kind != Op::Call ||
      analysis::orderDecides(R, Term.Reduction, KeepsZeros))
    return Value;
  const bool Rises =
      R.Reductions[Term.Reduction].Kind == Reduction::Operator::Maximum;
  return select(binary(Op::Equal, Value, Value), Value,
                real(Rises ? -INFINITY : INFINITY, Value->ValueType));
}

PointWork workOf(const Region &R, const Stage &S, Folding How,
                 bool KeepsZeros) {
  PointWork Work{S, {}};
  for (Store &Assignment : Work.Stage.Stores)
    if (Assignment.Condition)
      Assignment.Value =
          select(Assignment.Condition, Assignment.Value,
                 convert(integer(0), Assignment.Value->ValueType));
  if (How == Folding::None) {
    for (const auto &[Number, Value, Condition, Update] : S.ReductionUpdates)
      if (errorsUnder({Value, Condition}))
        Work.Unused.push_back(
            Condition ? select(Condition, Value,
                               convert(integer(0), Value->ValueType))
                      : Value);
    Work.Stage.ReductionUpdates.clear();
    return Work;
  }
  for (const ReductionUpdate &Term : S.ReductionUpdates) {
    const bool InOrder = How == Folding::InOrder;
    const Reduction &F = R.Reductions[Term.Reduction];
    if (InOrder && F.IsBound)
      continue;
    if (!InOrder && F.Kind == Reduction::Operator::Sum &&
        F.ValueType == Type::F32) {
      Work.Updates.push_back(
          {Term.Reduction,
           Term.Condition
               ? select(Term.Condition, Term.Value, real(-0.0, Type::F32))
               : Term.Value,
           true});
      continue;
    }
    Expr Next = InOrder && Term.Update
                    ? Term.Update
                    : foldAnyOrder(R, Term.Reduction,
                                   comparable(R, Term, KeepsZeros && !InOrder),
                                   KeepsZeros && !InOrder);
    if (Term.Condition)
      Next = select(Term.Condition, Next,
                    reduced(Term.Reduction, Next->ValueType));
    Work.Updates.push_back({Term.Reduction, Next});
  }
  return Work;
}

static std::vector<Expr> valuesOf(const PointWork &Work) {
  std::vector<Expr> Roots = Work.Unused;
  for (const Store &Assignment : Work.Stage.Stores) {
    if (Assignment.Condition)
      Roots.push_back(Assignment.Condition);
    Roots.push_back(Assignment.Value);
  }
  return Roots;
}

void hoistWork(ScalarEmitter &Emitter, const Region &R, const PointWork &Work,
               unsigned Later) {
  std::vector<Expr> Sure = valuesOf(Work), Possible;
  for (const Update &U : Work.Updates)
    Sure.push_back(U.Next);
  for (const Store &Assignment : Work.Stage.Stores)
    Possible.push_back(addressOf(R, Assignment.Element).Row);
  // A point that a congruence skips evaluates nothing.
  if (!Work.Stage.Congruences.empty()) {
    Possible.insert(Possible.end(), Sure.begin(), Sure.end());
    Sure.clear();
  }
  Emitter.hoist(Sure, Possible, Later | WithReduced);
}

std::vector<HeldStore> evaluateWork(ScalarEmitter &Emitter, Writer &Out,
                                    const Region &R, const PointWork &Work) {
  std::vector<Expr> Roots = valuesOf(Work);
  // A stored value that is folded too should be computed once.
  for (const ReductionUpdate &Term : Work.Stage.ReductionUpdates)
    if (!Term.Condition)
      Roots.push_back(Term.Value);
  for (const Update &U : Work.Updates)
    if (U.Widens)
      Roots.push_back(U.Next);
  Emitter.emit(Roots);
  for (Expr Value : Work.Unused)
    Emitter.holdValue(Value);
  std::vector<HeldStore> Held;
  Held.reserve(Work.Stage.Stores.size());
  for (const Store &Assignment : Work.Stage.Stores)
    Held.push_back({Emitter.holdValue(Assignment.Value),
                    Assignment.Condition
                        ? Emitter.holdCondition(Assignment.Condition)
                        : ""});
  for (const auto &[Number, Next, Widens] : Work.Updates) {
    const std::string Running =
        Emitter.emit(reduced(Number, R.Reductions[Number].ValueType));
    if (Widens) {
      Emitter.addWidened(Running, Next);
      continue;
    }
    auto Braces = Out.block();
    Out.line(Running, " = ", Emitter.emitLocally(Next), ";");
  }
  return Held;
}

void storeWork(ScalarEmitter &Emitter, const PointWork &Work,
               const std::vector<HeldStore> &Held) {
  for (size_t Number = 0; Number < Held.size(); ++Number)
    Emitter.store(Work.Stage.Stores[Number].Element, Held[Number].Value,
                  Held[Number].Condition);
}

} // namespace stencilc::codegen
