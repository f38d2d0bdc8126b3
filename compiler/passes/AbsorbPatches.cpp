#include "passes/AbsorbPatches.h"

#include "analysis/LinearStore.h"
#include "analysis/Stages.h"
#include "ir/Affine.h"

#include <algorithm>

namespace stencilc::passes {

using namespace analysis;
using namespace ir;

static bool liesOutside(const Region &R, const Stage &S, const Stage &Sweep) {
  for (int Axis = 0; Axis < R.Axes && !S.Points; ++Axis) {
    const Range &OfStage = S.Domain[Axis], &OfSweep = Sweep.Domain[Axis];
    if (constantDifference(OfStage.Lo.Start, OfSweep.Hi.Start) >= 0 ||
        constantDifference(OfSweep.Lo.Start, OfStage.Hi.Start) >= 0)
      return true;
  }
  return false;
}

static bool sticksOut(const Region &R, const Stage &S, const Stage &Sweep) {
  for (int Axis = 0; Axis < R.Axes; ++Axis) {
    const Range &OfStage = S.Domain[Axis], &OfSweep = Sweep.Domain[Axis];
    if (constantDifference(OfStage.Hi.Start, OfSweep.Hi.Start) > 0 ||
        constantDifference(OfSweep.Lo.Start, OfStage.Lo.Start) > 0)
      return true;
  }
  return false;
}

/// Moves the patch into the sweep and leaves it without stores, if it reads no
/// written element but the one that it updates.
static bool absorb(CanonicalRegion &Canonical, Stage &Sweep, Stage &Patch) {
  const Region &R = Canonical.Region;
  Store &Into = Sweep.Stores[0];
  if (!storesItsPoint(Patch) || Patch.Stores[0].Element != Into.Element ||
      !Patch.ReductionUpdates.empty() || sticksOut(R, Patch, Sweep) ||
      std::ranges::any_of(loadsOf(Patch), [&](const Access &Element) {
        return isWritten(R, Element.Buffer) && Element != Into.Element;
      }))
    return false;
  Expr Old = load(Into.Element, Into.Value->ValueType);
  const auto After = [&](Expr Root) {
    return rewrite(Root, [&](Expr N) { return N == Old ? Into.Value : N; });
  };
  const Store Change = Patch.Stores[0];
  Expr Value = After(Change.Value);
  if (Change.Condition)
    Value = select(After(Change.Condition), Value, Into.Value);
  for (int Axis = 0; Axis < R.Axes; ++Axis)
    for (const bool High : {false, true}) {
      const auto End = High ? &Range::Hi : &Range::Lo;
      Expr OfStage = (Patch.Domain[Axis].*End).Start;
      Expr OfSweep = (Sweep.Domain[Axis].*End).Start;
      if (constantDifference(OfStage, OfSweep) == 0)
        continue;
      Canonical.Assumptions.push_back(
          binary(High ? Op::LessEqual : Op::GreaterEqual, OfStage, OfSweep));
      Value = select(
          binary(High ? Op::Less : Op::GreaterEqual, counter(Axis), OfStage),
          Value, Into.Value);
    }
  Into.Value = Value;
  Patch.Stores.clear();
  Patch.Domain = Sweep.Domain;
  return true;
}

CanonicalRegion absorbPatches(CanonicalRegion Canonical) {
  Region &R = Canonical.Region;
  for (auto Sweep = R.Stages.begin(); Sweep != R.Stages.end(); ++Sweep) {
    if (!storesItsPoint(*Sweep) || Sweep->Stores[0].Condition ||
        Sweep->Stores[0].Value->Kind == Op::Load ||
        !readsState(R, Sweep->Stores[0].Value))
      continue;
    const int Target = Sweep->Stores[0].Element.Buffer;
    if (loadsFrom({Sweep->Stores[0].Value}, Target))
      continue;
    // A patch may be moved past boundary updates that do not read the result.
    for (auto Next = Sweep + 1; Next != R.Stages.end(); ++Next)
      if (storesItsPoint(*Next) && liesOutside(R, *Next, *Sweep)
              ? loadsFrom(expressionsOf(*Next), Target)
              : !absorb(Canonical, *Sweep, *Next))
        break;
  }
  return Canonical;
}

} // namespace stencilc::passes
