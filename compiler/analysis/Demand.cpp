#include "analysis/Demand.h"

#include "analysis/Reductions.h"
#include "analysis/RunAhead.h"
#include "ir/Conditions.h"

namespace stencilc::analysis {

using namespace ir;

/// A part of a condition may be evaluated without the tests that protected it,
/// so it must not read memory.
static bool isKnownAtTop(Expr E) {
  return !(E->Variation & (WithReduced | WithMemory));
}

Demand findDemand(const Region &R) {
  const LateValues Late(R);
  const auto IsEarly = [&](Expr E) {
    return isKnownAtTop(E) && !Late.contains(E);
  };
  const auto WhenReduces = [&](Expr E) {
    return whenReaches(
        E, [](Expr N) { return N->Kind == Op::Reduced; }, IsEarly);
  };
  Expr Never = integer(0, Type::I32);
  Demand Asked{R.HostUsesReductions ? possibly(R.HostUsesReductions, IsEarly)
                                    : Never,
               Never, Never};
  for (const CarriedScalar &C : R.Carried)
    Asked.Kept = anyOf(Asked.Kept, WhenReduces(C.Next));
  if (Expr Stops = stopCondition(R)) {
    Asked.Tested = WhenReduces(Stops);
    Asked.MayStop = possibly(Stops, IsEarly);
  }
  return Asked;
}

Expr whenReads(const std::vector<Expr> &Roots,
               const std::set<int> &Reductions) {
  const auto IsOneOfThem = [&](Expr N) {
    return N->Kind == Op::Reduced && Reductions.contains(N->Number);
  };
  Expr When = integer(0, Type::I32);
  for (Expr Root : Roots)
    if (Root)
      When = anyOf(When, whenReaches(Root, IsOneOfThem, isKnownAtTop));
  return When;
}

} // namespace stencilc::analysis
