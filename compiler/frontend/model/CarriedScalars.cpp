#include "frontend/model/CarriedScalars.h"

#include "frontend/eval/Privatisation.h"
#include "frontend/model/Recurrences.h"
#include "stencilc/work_array.h"

#include <algorithm>

namespace stencilc::frontend {

/// Whether the effect reads an array that has an axis for each of its loops.
/// The taps of a filter instead run along an axis that another loop has.
static bool followsEveryLoop(const Effect &Action, const Trace &Step,
                             SymbolTable &Symbols) {
  return std::ranges::any_of(addressesOf(Action), [&](Expr Address) {
    std::set<std::pair<int, double>> Strides;
    for (const int Loop : Action.Loops)
      if (const auto Rank =
              strideRank(Address, Step.Sweeps[Loop].Counter, Symbols))
        Strides.insert(*Rank);
    return Strides.size() == Action.Loops.size();
  });
}

std::optional<Assumptions> expandCarriedScalars(const Trace &Step,
                                                const Assumptions &Assumed,
                                                SymbolTable &Symbols) {
  Assumptions Revised = Assumed;
  std::set<int> UsedReductions;
  for (Expr Part : ir::nodesOf(expressionsOf(Step)))
    if (const Symbol *S = Symbols.symbol(Part, Symbol::Form::Unknown);
        S && S->Origin && S->Why.Id == "carried-scalar")
      Revised.Arrays.insert(carriedBy(*S->Origin, Symbols));
    else if (const auto Id = reductionIdOf(Part))
      UsedReductions.insert(*Id);
  for (const Effect &Each : Step.Effects) {
    if (Each.Loops.size() < 2 || !UsedReductions.contains(Each.ReductionId) ||
        Step.Reductions[Each.ReductionId].IsSample)
      continue;
    const auto UsesItInLoop = [&](const Effect &Other) {
      return !Other.Loops.empty() && Other.Loops[0] == Each.Loops[0] &&
             std::ranges::any_of(
                 ir::nodesOf({Other.Value, allOf(Other.When)}), [&](Expr Part) {
                   return reductionIdOf(Part) == Each.ReductionId;
                 });
    };
    if (std::ranges::any_of(Step.Effects, UsesItInLoop) &&
        followsEveryLoop(Each, Step, Symbols))
      Revised.Arrays.insert(
          carriedBy(*Step.Sweeps[Each.Loops.back()].Source, Symbols));
  }
  if (Revised.Arrays.size() == Assumed.Arrays.size())
    return std::nullopt;
  return Revised;
}

static bool isWorkArray(const ir::Buffer &B) {
  return std::ranges::any_of(ir::nodesOf({B.Base}), [](Expr Part) {
    return Part->ValueType == Type::Pointer && Part->Kind == Op::Convert &&
           stencilc_work_array_at(
               ir::constantOf(Part->Operands[0]).value_or(0));
  });
}

void checkWorkArrays(const ir::Region &R) {
  if (std::ranges::none_of(R.Buffers, isWorkArray))
    return;
  for (const ir::Stage &S : R.Stages) {
    const bool Moves =
        std::ranges::any_of(S.Domain, [](const ir::Range &Along) {
          return Along.Lo.PerStep || Along.Hi.PerStep;
        });
    for (const ir::Access &Element : ir::accessesOf(S))
      if (const ir::Buffer &B = R.Buffers[Element.Buffer];
          isWorkArray(B) &&
          (Moves || B.StepStride || B.LookupBytes || !R.Exchanges.empty()))
        refuse(Obstacle::WorkArray, S.Where,
               "the work array '" + B.Name +
                   "' changes its size, or is used between halo exchanges");
  }
}

} // namespace stencilc::frontend
