// A value is computed only where something uses it. But a call such as `log`
// sets `errno` wherever the source makes it, so a call that a sweep might
// otherwise leave out is tied to one of the sweep's stores.
#include "frontend/eval/Evaluator.h"

#include "frontend/eval/Budget.h"
#include "ir/Errno.h"

#include <algorithm>

namespace stencilc::frontend {

static ExprSet conjunctsOfPath(const Path &When) {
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
  ExprSet Found = {Call};
  for (Expr N : ir::nodesOf({Root})) {
    BudgetScope::charge();
    const std::vector<Expr> &Of = N->Operands;
    const auto Has = [&](Expr Operand) { return Found.contains(Operand); };
    if (N->Kind != Op::Select
            ? std::ranges::any_of(Of, Has)
            : Has(Of[0]) || (Has(Of[1]) && (Has(Of[2]) || Holds(Of[0]))) ||
                  (Has(Of[2]) && Holds(negation(Of[0]))))
      Found.insert(N);
  }
  return Found.contains(Root);
}

/// Whether the call gives the same when it comes before the effect `Place`.
bool Evaluator::mayPrecede(Expr Call, size_t Place) {
  return std::ranges::none_of(ir::nodesOf({Call}), [&](Expr Read) {
    if (Read->Kind != Op::Lookup)
      return false;
    for (size_t Each = Place; Each < Table.reading(Read).Stamp; ++Each)
      if (Expr Address = Result.Effects[Each].Address;
          Address && Table.baseOf(Address) == Table.baseOf(Read->Operands[0]))
        return true;
    return false;
  });
}

/// Ties a call of the sweep that has just ended to one of its effects, which
/// start at `FirstEffect`.
void Evaluator::keepCall(const MathCall &Made, size_t FirstEffect) {
  const ExprSet Holding = conjunctsOfPath(Made.When);
  const auto Holds = [&](Expr Test) {
    return std::ranges::includes(Holding, conjunctsOfPath({Test}),
                                 Holding.value_comp());
  };
  // What each effect evaluates whenever the call is made: its first test that
  // may then fail, or else its value.
  Expr *Host = nullptr;
  Path Shared;
  for (size_t Place = FirstEffect; Place < Result.Effects.size(); ++Place) {
    Effect &Each = Result.Effects[Place];
    const auto Open = std::ranges::find_if_not(Each.When, Holds);
    const bool IsValue = Open == Each.When.end();
    Expr &Evaluated = IsValue ? Each.Value : *Open;
    if (!Evaluated || Each.Kind > Effect::Form::ReductionUpdate)
      continue;
    if (surelyEvaluates(Evaluated, Made.Call, Holding))
      return;
    // A test of the counters alone becomes a bound of the loop.
    if (!Host && Each.Kind == Effect::Form::Store &&
        !Table.isPointer(Each.Value) &&
        (IsValue || Table.depends(Evaluated) & OnRead) &&
        mayPrecede(Made.Call, Place) &&
        std::ranges::all_of(
            Made.When, [&](Expr Test) { return mayPrecede(Test, Place); })) {
      Host = &Evaluated;
      Shared.assign(Each.When.begin(), Open);
    }
  }
  if (!Host)
    return;
  Path Further = Made.When;
  std::erase_if(Further,
                [&](Expr Test) { return std::ranges::count(Shared, Test); });
  Expr Guarded = Further.empty() ? Made.Call
                                 : ir::select(allOf(Further), Made.Call,
                                              zero(Made.Call->ValueType));
  if (!(Table.depends(Guarded) & (OnUnknown | OnFold)))
    *Host = ir::after(Guarded, *Host);
}

} // namespace stencilc::frontend
