#include "passes/FoldIncrements.h"

#include "analysis/Stages.h"
#include "ir/Affine.h"

#include <algorithm>

namespace stencilc::passes {

using namespace analysis;
using namespace ir;

static bool haveOneDomain(const Region &R, const Stage &A, const Stage &B) {
  for (const Stage *S : {&A, &B})
    if (S->Points || !S->Congruences.empty() || S->Stores.size() != 1 ||
        S->Stores[0].Condition ||
        S->Stores[0].Element != Access{S->Stores[0].Element.Buffer})
      return false;
  for (int Axis = 0; Axis < R.Axes; ++Axis)
    for (const auto End : {&Range::Lo, &Range::Hi})
      if (constantDifference((A.Domain[Axis].*End).Start,
                             (B.Domain[Axis].*End).Start) != 0)
        return false;
  return true;
}

/// Whether `Second` combines, point by point, what `First` has stored for it
/// alone. Its value can then be computed in `First`.
static bool appliesIncrement(const Region &R, const Stage &First,
                             const Stage &Second) {
  if (!haveOneDomain(R, First, Second))
    return false;
  const int Scratch = First.Stores[0].Element.Buffer;
  const Store &Update = Second.Stores[0];
  if (Update.Value->Kind == Op::Load || !loadsFrom({Update.Value}, Scratch) ||
      Update.Element.Buffer == Scratch || R.Buffers[Scratch].Successor >= 0 ||
      R.Buffers[Scratch].Element != Update.Value->ValueType)
    return false;
  for (const Stage &Other : R.Stages)
    for (const Store &Assignment : Other.Stores)
      if (&Other != &Second &&
          loadsFrom({Assignment.Value, Assignment.Condition}, Scratch))
        return false;
  return std::ranges::all_of(loadsOf(Second), [&](const Access &Element) {
    return !isWritten(R, Element.Buffer) || Element == Access{Element.Buffer};
  });
}

CanonicalRegion foldIncrements(CanonicalRegion Canonical) {
  Region &R = Canonical.Region;
  for (size_t Number = 1; Number < R.Stages.size(); ++Number) {
    Stage &First = R.Stages[Number - 1], &Second = R.Stages[Number];
    if (!appliesIncrement(R, First, Second))
      continue;
    const Store Increment = First.Stores[0];
    Expr Scratch = load(Increment.Element, Increment.Value->ValueType);
    const auto Inline = [&](Expr Root) {
      return rewrite(
          Root, [&](Expr E) { return E == Scratch ? Increment.Value : E; });
    };
    First.Stores[0].Value = Inline(Second.Stores[0].Value);
    Second.Stores[0].Value = Scratch;
    for (const ReductionUpdate &Term : Second.ReductionUpdates)
      if (!Term.Condition)
        First.ReductionUpdates.push_back(
            {Term.Reduction, Inline(Term.Value), nullptr, Inline(Term.Update)});
    Second.ReductionUpdates.clear();
    for (Stage &S : R.Stages)
      std::erase_if(S.ReductionUpdates, [&](const ReductionUpdate &Term) {
        return loadsFrom({Term.Value}, Increment.Element.Buffer);
      });
  }
  return Canonical;
}

} // namespace stencilc::passes
