// Keeping the calls that set `errno`. A region computes a value only where
// something uses it. But a call such as `log` sets `errno` wherever the source
// makes it, so a call that a sweep might leave out is attached to one of its
// stores:
//
//   y = log(u[i]); v[i] = c ? y : 0;   =>   v[i] = after(log(u[i]), c ? ... :
//   0)
#include "frontend/eval/Evaluator.h"

#include "frontend/eval/Budget.h"
#include "ir/Errno.h"

#include <algorithm>

namespace stencilc::frontend {

static ExprSet conjunctsOfPath(const PathCondition &When) {
  ExprSet All;
  for (Expr Test : When)
    for (Expr Part : conjunctsOf(Test))
      All.insert(Part);
  return All;
}

/// Whether evaluating `Root` evaluates `Call`, given that the tests hold.
static bool surelyEvaluates(Expr Root, Expr Call, const ExprSet &Holding) {
  const auto Holds = [&](Expr Test) {
    return std::ranges::all_of(
        conjunctsOf(Test), [&](Expr Part) { return Holding.contains(Part); });
  };
  ExprSet Evaluating = {Call};
  for (Expr N : ir::nodesOf({Root})) {
    BudgetScope::charge();
    const std::vector<Expr> &Operands = N->Operands;
    const auto Has = [&](Expr Operand) { return Evaluating.contains(Operand); };
    if (N->Kind != Op::Select
            ? std::ranges::any_of(Operands, Has)
            : Has(Operands[0]) ||
                  (Has(Operands[1]) &&
                   (Has(Operands[2]) || Holds(Operands[0]))) ||
                  (Has(Operands[2]) && Holds(negation(Operands[0]))))
      Evaluating.insert(N);
  }
  return Evaluating.contains(Root);
}

/// Whether the call reads the same values if it is moved before the effect with
/// that index.
bool Evaluator::mayPrecede(Expr Call, size_t Index) {
  return std::ranges::none_of(ir::nodesOf({Call}), [&](Expr Read) {
    if (Read->Kind != Op::Lookup)
      return false;
    for (size_t Each = Index; Each < Symbols.readInfo(Read).EffectsBefore;
         ++Each)
      if (Expr Address = Result.Effects[Each].Address;
          Address &&
          Symbols.baseOf(Address) == Symbols.baseOf(Read->Operands[0]))
        return true;
    return false;
  });
}

/// Attaches a call in the sweep that has just ended to one of the sweep's
/// effects, which start at `FirstEffect`.
void Evaluator::keepErrno(const MathCall &Evaluation, size_t FirstEffect) {
  const ExprSet Holding = conjunctsOfPath(Evaluation.When);
  const auto Holds = [&](Expr Test) {
    return std::ranges::includes(Holding, conjunctsOfPath({Test}),
                                 Holding.value_comp());
  };
  // Whenever the call is made, each effect evaluates its first test that the
  // call's own condition does not imply, or else its value. `Host` is the first
  // of those that can carry the call.
  Expr *Host = nullptr;
  PathCondition Shared;
  for (size_t Index = FirstEffect; Index < Result.Effects.size(); ++Index) {
    Effect &Each = Result.Effects[Index];
    const auto Open = std::ranges::find_if_not(Each.When, Holds);
    const bool IsValue = Open == Each.When.end();
    Expr &Evaluated = IsValue ? Each.Value : *Open;
    if (!Evaluated || Each.Kind > Effect::Form::ReductionUpdate)
      continue;
    if (surelyEvaluates(Evaluated, Evaluation.Call, Holding))
      return;
    // A test of the counters alone cannot carry it, since it becomes a loop
    // bound.
    if (!Host && Each.Kind == Effect::Form::Store &&
        !Symbols.isPointer(Each.Value) &&
        (IsValue || Symbols.depends(Evaluated) & OnRead) &&
        mayPrecede(Evaluation.Call, Index) &&
        std::ranges::all_of(Evaluation.When, [&](Expr Test) {
          return mayPrecede(Test, Index);
        })) {
      Host = &Evaluated;
      Shared.assign(Each.When.begin(), Open);
    }
  }
  if (!Host)
    return;
  PathCondition Further = Evaluation.When;
  std::erase_if(Further,
                [&](Expr Test) { return std::ranges::count(Shared, Test); });
  Expr Guarded = Further.empty() ? Evaluation.Call
                                 : ir::select(allOf(Further), Evaluation.Call,
                                              zero(Evaluation.Call->ValueType));
  if (!(Symbols.depends(Guarded) & (OnUnknown | OnReduction)))
    *Host = ir::after(Guarded, *Host);
}

} // namespace stencilc::frontend
