#include "frontend/chains/Triage.h"

#include "frontend/eval/Budget.h"
#include "frontend/eval/Trace.h"

#include <map>

namespace stencilc::frontend {

/// Finds a loop round sweeps that stores to the same elements in each trip. As
/// a time loop of its own it gets time tiles, which unrolling would not give.
static const Sweep *findIteration(const Trace &Step, SymbolTable &Symbols) {
  std::map<int, bool> Repeats;
  for (const Effect &Each : Step.Effects)
    if (Each.Address && Each.Loops.size() > 1)
      Repeats.emplace(Each.Loops[0], true);
  for (const Effect &Each : Step.Effects)
    if (Each.Address && !Each.Loops.empty() &&
        Symbols.depends(Each.Address) & OnCounter0)
      Repeats[Each.Loops[0]] = false;
  for (const auto &[Loop, IsIteration] : Repeats)
    if (IsIteration)
      return &Step.Sweeps[Loop];
  return nullptr;
}

TriagedStatement triage(const Node &Statement, SymbolTable &Symbols,
                        int64_t &Budget) {
  if (Statement.HasLabel)
    return {&Statement,
            refusal("control-flow", Statement.Where, "a jump can arrive here")};
  const std::variant<Trace, Rejection> Evaluated = [&] {
    const BudgetScope Scope(Budget, Statement.Where);
    return evaluateStep(Statement, {}, Symbols);
  }();
  if (const auto *Rejected = std::get_if<Rejection>(&Evaluated))
    return {&Statement, Rejected->Why};
  const Trace &Step = std::get<Trace>(Evaluated);
  if (const Sweep *Iteration = findIteration(Step, Symbols))
    return {&Statement, refusal("loop-form", Iteration->Where,
                                "this loop repeats its sweeps")};
  std::map<size_t, std::set<int>> NestsByDepth;
  for (const Effect &Each : Step.Effects)
    NestsByDepth[Each.Loops.size()].insert(Each.Loops.empty() ? -1
                                                              : Each.Loops[0]);
  TriagedStatement Result{&Statement};
  if (!NestsByDepth.empty()) {
    Result.Rank = NestsByDepth.rbegin()->first;
    Result.Nests = NestsByDepth.rbegin()->second.size();
  }
  return Result;
}

} // namespace stencilc::frontend
