#include "frontend/model/MixedLayouts.h"

#include "frontend/eval/Expander.h"
#include "frontend/eval/Names.h"
#include "frontend/model/Nests.h"

#include <algorithm>
#include <cmath>

namespace stencilc::frontend {

/// Whether the store's only loop also stores to the same array a row away.
static bool storesToOtherRows(const Effect &Store, const Trace &Step,
                              SymbolTable &Symbols) {
  if (Store.Loops.size() != 1)
    return false;
  Expander Expand(Symbols);
  const Sweep &Loop = Step.Sweeps[Store.Loops[0]];
  const Polynomial Address = Expand.modular(Store.Address);
  const double CellBytes =
      std::abs(typical(Symbols, Address.coefficient(Loop.Counter) *
                                    Expand.modular(Loop.Stride)));
  return std::ranges::any_of(Step.Effects, [&](const Effect &Other) {
    if (!Other.Address || Other.Loops != Store.Loops ||
        Symbols.baseOf(Other.Address) != Symbols.baseOf(Store.Address))
      return false;
    const Polynomial Apart = Expand.modular(Other.Address) - Address;
    return !(depends(Symbols, Apart) & Varying) &&
           std::abs(typical(Symbols, Apart)) > MaxRadius * CellBytes;
  });
}

ir::RejectReason explainMixedLayout(const ir::RejectReason &Why,
                                    const Trace &Step, SymbolTable &Symbols) {
  for (const Effect &Each : Step.Effects) {
    Expr Base = Each.Address && Each.Where.File == Why.Where.File &&
                        Each.Where.Line == Why.Where.Line
                    ? Symbols.baseOf(Each.Address)
                    : nullptr;
    if (!Base)
      continue;
    const std::string Array = "'" + nameOf(Symbols, Base) + "'";
    if (Why.Kind == Obstacle::MixedLayout && Step.Unaliased.contains(Base))
      return refusal(Obstacle::RowRecurrence, Each.Where,
                     Array + " serves each row or column in turn, and no "
                             "single loop sets all its elements");
    if (storesToOtherRows(Each, Step, Symbols))
      return refusal(Obstacle::FlatStores, Step.Sweeps[Each.Loops[0]].Where,
                     "this flat loop stores to neighbours in other rows of " +
                         Array + ", and runs on across the ends of the rows");
  }
  return Why;
}

} // namespace stencilc::frontend
