#include "passes/SplitControl.h"

#include "analysis/Reductions.h"
#include "analysis/RunAhead.h"
#include "ir/Conditions.h"

#include <algorithm>
#include <array>

namespace stencilc::passes {

using namespace ir;

/// `E` where `Test` is known to hold, or to fail.
static Expr givenOutcome(Expr E, Expr Test, bool Holds) {
  if (isTruthValue(Test) || !Holds)
    return rewrite(E, [&](Expr N) {
      return N == Test && isInteger(N->ValueType) ? integer(Holds, N->ValueType)
                                                  : N;
    });
  return rewrite(E, [&](Expr N) {
    return N->Kind == Op::Select && N->Operands[0] == Test ? N->Operands[1] : N;
  });
}

/// `E` in a step where `Stops` fails. `Budget` bounds the nodes that are tried.
static Expr ifLoopGoesOn(Expr E, Expr Stops, int &Budget) {
  if (!(E->Variation & WithReduced) || --Budget < 0)
    return E;
  const bool Selects = E->Kind == Op::Select;
  std::vector<Expr> Operands = E->Operands;
  if (!Selects && !isComparison(E->Kind)) {
    for (Expr &Each : Operands)
      Each = ifLoopGoesOn(Each, Stops, Budget);
    return withOperands(E, Operands);
  }
  Expr Test = Selects ? Operands[0] : E;
  if (Expr Simpler = Selects ? ifLoopGoesOn(Test, Stops, Budget) : Test;
      Simpler != Test)
    return ifLoopGoesOn(select(Simpler, Operands[1], Operands[2]), Stops,
                        Budget);
  std::array<Expr, 2> Arms{};
  for (const bool Holds : {false, true})
    if (Expr Rest = givenOutcome(Stops, Test, Holds);
        constantOf(asCondition(Rest)) != 1)
      Arms[Holds] = Selects ? ifLoopGoesOn(Operands[2 - Holds], Rest, Budget)
                            : integer(Holds, Type::I32);
  if (!Arms[0] != !Arms[1])
    return Arms[0] ? Arms[0] : Arms[1];
  return Selects && Arms[0] ? select(Test, Arms[1], Arms[0]) : E;
}

/// `E` with each carried scalar replaced by its member `Value`, and the step by
/// `Step`.
static Expr inOtherStep(const Region &R, Expr E, Expr CarriedScalar::*Value,
                        Expr Step) {
  return rewrite(E, [&](Expr N) {
    return N->Kind == Op::Carried ? R.Carried[N->Number].*Value
           : N->Kind == Op::Step  ? Step
                                  : N;
  });
}

static bool loadsByStep(const Region &R, Expr E) {
  return std::ranges::any_of(nodesOf({E}), [&](Expr N) {
    return N->Kind == Op::Load && variation(R, N) & WithStep;
  });
}

void splitControl(Region &R) {
  const analysis::LateValues Late(R);
  if (!Late.hasScalars())
    return;
  const std::vector<SyncPoint> Points = R.SyncPoints;
  const std::vector<CarriedScalar> Carried = R.Carried;
  for (size_t Number = 0; Number < Points.size(); ++Number) {
    const SyncPoint &P = Points[Number];
    if (P.At != SyncPoint::Moment::BeforeStages || !Late.contains(P.When) ||
        loadsByStep(R, P.When))
      continue;
    R.SyncPoints[Number].When =
        both(binary(Op::Equal, step(), integer(0)),
             inOtherStep(R, P.When, &CarriedScalar::Initial, integer(0)));
    R.SyncPoints.push_back(
        {SyncPoint::Moment::AfterStages,
         inOtherStep(R, P.When, &CarriedScalar::Next, plus(step(), 1)), P.Where,
         P.What});
  }
  if (Expr Stops = analysis::stopCondition(R))
    for (CarriedScalar &C : R.Carried) {
      int Budget = 256;
      C.Next = ifLoopGoesOn(C.Next, Stops, Budget);
    }
  if (!analysis::controlWaits(R))
    return;
  R.SyncPoints = Points;
  R.Carried = Carried;
}

} // namespace stencilc::passes
