#include "frontend/model/WholeSteps.h"

#include "frontend/model/Replay.h"

#include <algorithm>

namespace stencilc::frontend {

std::vector<std::pair<Expr, Expr>>
valuesAfterStep(const std::function<bool(Expr)> &IsLive,
                RegionContext &Context) {
  std::vector<std::pair<Expr, Expr>> Values;
  for (const auto &[Scalar, Next] : Context.Step.Next)
    if (IsLive(Scalar))
      Values.emplace_back(
          Scalar, Context.Builder.uniform(Context.Evolution.resolve(Next)));
  return Values;
}

bool repeatsLastStep(RegionContext &Context) {
  const Trace &Step = Context.Step;
  SymbolTable &Symbols = Context.Symbols;
  const auto StoresAfresh = [&](const Effect &Each) {
    Expr Root = Each.Address ? Symbols.rooted(Each.Address).Root : nullptr;
    return Each.Kind != Effect::Form::Exchange &&
           (!Each.Address ||
            (Root && (Symbols.workArrayOf(Root) ||
                      std::ranges::count(Step.Spares, Symbols.variableOf(Root),
                                         &Spare::Var))));
  };
  return !Step.Spares.empty() &&
         std::ranges::all_of(Step.Effects, StoresAfresh) &&
         std::ranges::any_of(Step.SideExits, [&](const SideExit &Each) {
           return isFromGrid(allOf(Each.When), Context);
         });
}

void checkSpareSizes(RegionContext &Context) {
  for (const Spare &Each : Context.Step.Spares)
    if (!Each.IsVector &&
        Context.Symbols.depends(Context.Evolution.resolve(Each.Bytes)) &
            Varying)
      refuse(Obstacle::ScratchArray, Each.Where,
             "the size of this array changes from step to step");
}

} // namespace stencilc::frontend
