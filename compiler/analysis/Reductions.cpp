#include "analysis/Reductions.h"

#include "analysis/RunAhead.h"
#include "analysis/Trend.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace stencilc::analysis {

using namespace ir;

bool orderDecides(const Region &R, int Number, bool KeepsZeros) {
  const Reduction &F = R.Reductions[Number];
  if (F.Kind == Reduction::Operator::Sum || !isReal(F.ValueType))
    return false;
  // Of equal values the first is kept. So if the initial value is at least as
  // extreme as zero, no zero of either sign replaces it.
  const double Start = F.Initial->Kind == Op::Real ? F.Initial->RealValue : NAN;
  const bool StartBeatsZeros =
      F.Kind == Reduction::Operator::Maximum ? Start >= 0 : Start <= 0;
  bool SignsMayDiffer = false;
  for (const Stage &S : R.Stages)
    for (const ReductionUpdate &Term : S.ReductionUpdates)
      SignsMayDiffer |= Term.Reduction == Number &&
                        !Term.Value->Callee.starts_with("fabs") &&
                        // C leaves open which zero `fmax` and `fmin` pick.
                        !(Term.Update && Term.Update->Kind == Op::Call);
  return F.NeedsOrderedValues ||
         (KeepsZeros && SignsMayDiffer && !StartBeatsZeros && !F.AnyOrder);
}

Expr stopCondition(const Region &R) {
  Expr Stops = nullptr;
  const LateValues Late(R);
  for (const SyncPoint &P : R.SyncPoints)
    if (P.At == SyncPoint::Moment::AfterStages && Late.contains(P.When))
      Stops = Stops ? either(Stops, P.When) : P.When;
  return Stops;
}

namespace {

/// How `N` can move as a reduction takes in more points.
unsigned trendOf(const Region &R, Expr N,
                 const std::map<Expr, unsigned, ById> &Trends) {
  if (!(N->Variation & WithReduced))
    return 0;
  auto Of = [&](int Operand) { return Trends.at(N->Operands[Operand]); };
  switch (N->Kind) {
  case Op::Reduced: {
    const Reduction &F = R.Reductions[N->Number];
    if (F.Kind == Reduction::Operator::Sum || F.NeedsOrderedValues)
      return Either;
    return F.Kind == Reduction::Operator::Maximum ? Rises : Falls;
  }
  case Op::Greater:
  case Op::GreaterEqual:
    return Of(0) | reversed(Of(1));
  case Op::Less:
  case Op::LessEqual:
    return reversed(Of(0)) | Of(1);
  case Op::Convert:
    return isReal(N->ValueType) || isTruthValue(N->Operands[0]) ? Of(0)
                                                                : Either;
  case Op::Not:
    return isTruthValue(N->Operands[0]) ? reversed(Of(0)) : Either;
  case Op::Select: {
    const unsigned Arms = Of(1) | Of(2);
    if (Of(0) == 0)
      return Arms;
    if (!isTruthValue(N) || !isTruthValue(N->Operands[0]))
      return Either;
    if (constantOf(N->Operands[1]) == 1 || constantOf(N->Operands[2]) == 0)
      return Arms | Of(0);
    if (constantOf(N->Operands[1]) == 0 || constantOf(N->Operands[2]) == 1)
      return Arms | reversed(Of(0));
    return Either;
  }
  default:
    return Either;
  }
}

} // namespace

std::optional<int> findLookAheadReduction(const Region &R) {
  Expr Stops = stopCondition(R);
  // Host code that is replayed makes the test itself, with each step's value.
  if (!Stops || !isTruthValue(Stops) || LateValues(R).hasScalars() ||
      R.HostUsesReductions)
    return std::nullopt;
  std::map<Expr, unsigned, ById> Trends;
  std::optional<int> Tested;
  for (Expr N : nodesOf({Stops})) {
    Trends[N] = trendOf(R, N, Trends);
    if (N->Kind == Op::Reduced)
      Tested = N->Number;
  }
  return Trends[Stops] == Falls ? Tested : std::nullopt;
}

} // namespace stencilc::analysis
