#include "frontend/chains/Triage.h"

#include "frontend/eval/Budget.h"
#include "frontend/eval/Trace.h"

#include <algorithm>
#include <map>

namespace stencilc::frontend {

/// Finds a loop round sweeps that stores to the same elements in each trip. As
/// a time loop of its own it gets time tiles, which unrolling would not give.
static const Sweep *findIteration(const Trace &Step, SymbolTable &Symbols) {
  // As the loops within a block do.
  const auto StartsAnew = [&](int Loop) {
    return Symbols.depends(Step.Sweeps[Loop].Lo) & OnCounter0;
  };
  std::map<int, bool> Repeats;
  for (const Effect &Each : Step.Effects)
    if (Each.Address && Each.Loops.size() > 1)
      Repeats.emplace(Each.Loops[0], true);
  for (const Effect &Each : Step.Effects)
    if (Each.Address && !Each.Loops.empty() &&
        (Symbols.depends(Each.Address) & OnCounter0 ||
         std::ranges::any_of(Each.Loops, StartsAnew)))
      Repeats[Each.Loops[0]] = false;
  for (const auto &[Loop, IsIteration] : Repeats)
    if (IsIteration)
      return &Step.Sweeps[Loop];
  return nullptr;
}

/// Finds a loop round sweeps that reads their bounds anew in each trip.
static const Sweep *findLoopOverPatches(const Trace &Step,
                                        SymbolTable &Symbols) {
  const auto IsRead = [&](Expr Part) {
    return Part->Kind == Op::Lookup && Symbols.depends(Part) & OnCounter0;
  };
  for (const Effect &Each : Step.Effects)
    if (Each.Loops.size() > 2 &&
        std::ranges::any_of(ir::nodesOf({Step.Sweeps[Each.Loops.back()].Hi}),
                            IsRead))
      return &Step.Sweeps[Each.Loops[0]];
  return nullptr;
}

/// Whether a value is no more than one array element, perhaps negated.
static bool isCopy(Expr Value) {
  return Value->Kind == Op::Lookup || Value->Operands.empty() ||
         (Value->Operands.size() == 1 && Value->Kind != Op::Call &&
          isCopy(Value->Operands[0]));
}

static bool isShort(const Sweep &Loop) {
  constexpr int64_t MostShortTrips = 64;
  const auto Lo = ir::constantOf(Loop.Lo), Hi = ir::constantOf(Loop.Hi);
  return Lo && Hi && *Hi - *Lo <= MostShortTrips;
}

static bool mayGain(const Effect &Action, const Trace &Step) {
  return !Action.Loops.empty() && Action.Value &&
         (Action.Loops.size() > 1 || !isShort(Step.Sweeps[Action.Loops[0]])) &&
         (Action.Address ? Action.When.empty() || !isCopy(Action.Value)
                         : Action.ReductionId < 0 ||
                               !Step.Reductions[Action.ReductionId].IsSample);
}

TriagedStatement triage(const Node &Statement, SymbolTable &Symbols,
                        int64_t &Budget) {
  if (Statement.HasLabel)
    return {&Statement,
            refusal(Obstacle::Jump, Statement.Where, "a jump can arrive here")};
  const int64_t Before = Budget;
  const std::variant<Trace, Rejection> Evaluated = [&] {
    const BudgetScope Scope(Budget, Statement.Where);
    return evaluateStep(Statement, {}, Symbols);
  }();
  if (const auto *Rejected = std::get_if<Rejection>(&Evaluated))
    return {&Statement, Rejected->Why};
  const Trace &Step = std::get<Trace>(Evaluated);
  std::map<size_t, std::set<int>> NestsByDepth;
  for (const Effect &Each : Step.Effects)
    NestsByDepth[Each.Loops.size()].insert(Each.Loops.empty() ? -1
                                                              : Each.Loops[0]);
  TriagedStatement Result{&Statement};
  Result.MayGain = std::ranges::any_of(
      Step.Effects, [&](const Effect &Each) { return mayGain(Each, Step); });
  if (!Result.MayGain && !Step.IndirectCalls.empty())
    return {&Statement,
            refusal(Obstacle::IndirectCall, Statement.Where,
                    "which function this calls is known only at run time")};
  Result.WasEvaluated = true;
  if (!Step.SideExits.empty())
    Result.SideExit = Step.SideExits[0].Why;
  if (const Sweep *Iteration = findIteration(Step, Symbols))
    Result.Barrier = refusal(Obstacle::InnerIteration, Iteration->Where,
                             "this loop repeats its sweeps within a step");
  const Sweep *Patches = findLoopOverPatches(Step, Symbols);
  Result.IsOverPatches = Patches;
  if (Patches)
    Result.Barrier = refusal(Obstacle::Patches, Patches->Where,
                             "each trip of this loop has a grid of its own");
  Result.Cost = Before - Budget;
  if (!NestsByDepth.empty()) {
    Result.Rank = NestsByDepth.rbegin()->first;
    Result.Nests = NestsByDepth.rbegin()->second.size();
  }
  return Result;
}

} // namespace stencilc::frontend
