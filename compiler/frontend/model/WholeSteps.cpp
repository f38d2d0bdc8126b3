#include "frontend/model/WholeSteps.h"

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

void checkSpareSizes(RegionContext &Context) {
  for (const Spare &Each : Context.Step.Spares)
    if (!Each.IsVector &&
        Context.Symbols.depends(Context.Evolution.resolve(Each.Bytes)) &
            Varying)
      refuse("scratch-array", Each.Where,
             "the size of this array changes from step to step");
}

} // namespace stencilc::frontend
