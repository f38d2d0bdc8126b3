#include "passes/AssumeWholeCopies.h"

#include "analysis/LinearStore.h"
#include "analysis/Stages.h"
#include "ir/Affine.h"

#include <algorithm>
#include <utility>

namespace stencilc::passes {

using namespace analysis;
using namespace ir;

static bool combinesCells(const Region &R, const Stage &S) {
  return !S.Stores.empty() && S.Stores.back().Value->Kind != Op::Load &&
         readsState(R, S.Stores.back().Value);
}

CanonicalRegion assumeWholeCopies(CanonicalRegion Canonical) {
  Region &R = Canonical.Region;
  const auto Sweep = std::ranges::find_if(R.Stages, [&](const Stage &S) {
    return coversBox(S) && combinesCells(R, S);
  });
  for (Stage &S : R.Stages) {
    if (Sweep == R.Stages.end() || !storesItsPoint(S) || combinesCells(R, S))
      continue;
    // std::copy first tests that there is something to copy.
    if (Expr &Test = S.Stores[0].Condition; Test && !Test->Variation)
      Canonical.Assumptions.push_back(std::exchange(Test, nullptr));
    for (int Axis = 0; Axis < R.Axes; ++Axis) {
      const Range &Swept = Sweep->Domain[Axis];
      Range &Copied = S.Domain[Axis];
      const auto Margin = constantDifference(Swept.Lo.Start, Copied.Lo.Start);
      if (!Margin || *Margin < 0 ||
          constantDifference(Copied.Hi.Start, Swept.Lo.Start) ||
          constantDifference(Copied.Hi.Start, Swept.Hi.Start))
        continue;
      Expr Guess = binary(Op::Add, Swept.Hi.Start, integer(*Margin));
      Canonical.Assumptions.push_back(
          binary(Op::Equal, Copied.Hi.Start, Guess));
      Copied.Hi.Start = Guess;
    }
  }
  return Canonical;
}

} // namespace stencilc::passes
