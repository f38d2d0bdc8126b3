#include "analysis/RunAhead.h"

#include "analysis/Reductions.h"
#include "ir/Iteration.h"
#include "ir/Text.h"

#include <algorithm>

namespace stencilc::analysis {

using namespace ir;

LateValues::LateValues(const Region &R) : Scalars(R.Carried.size()) {
  for (bool Grew = true; Grew;) {
    Grew = false;
    for (size_t Number = 0; Number < Scalars.size(); ++Number)
      if (!Scalars[Number] && contains(R.Carried[Number].Next))
        Scalars[Number] = Grew = true;
  }
}

bool LateValues::hasScalars() const {
  return std::ranges::count(Scalars, true) > 0;
}

bool LateValues::contains(Expr E) const {
  return E->Variation & WithReduced ||
         (E->Variation & WithCarried &&
          std::ranges::any_of(nodesOf({E}), [&](Expr N) {
            return N->Kind == Op::Carried && Scalars[N->Number];
          }));
}

static bool isPartialDivision(Expr N) {
  return (N->Kind == Op::Divide || N->Kind == Op::Remainder) &&
         !isReal(N->ValueType) && constantOf(N->Operands[1]).value_or(0) <= 0;
}

Expr withTotalDivisions(Expr E) {
  return rewrite(E, [](Expr N) {
    if (!isPartialDivision(N))
      return N;
    const Type T = N->ValueType;
    Expr Dividend = N->Operands[0], Divisor = N->Operands[1];
    Expr Undefined = binary(Op::Equal, Divisor, integer(0, T));
    if (isSigned(T))
      Undefined = either(
          Undefined,
          both(binary(Op::Equal, Divisor, integer(-1, T)),
               binary(Op::Equal, Dividend,
                      integer(sizeOf(T) == 8 ? INT64_MIN : INT32_MIN, T))));
    return binary(N->Kind, Dividend, select(Undefined, integer(1, T), Divisor));
  });
}

/// What must be known of a step before its stages start.
static std::vector<Expr> inputsOfStep(const Region &R) {
  std::vector<Expr> Roots;
  for (const Stage &S : R.Stages)
    std::ranges::copy(expressionsOf(S), std::back_inserter(Roots));
  for (const SyncPoint &P : R.SyncPoints)
    if (P.At == SyncPoint::Moment::BeforeStages)
      Roots.push_back(P.When);
  for (const HostRead &Read : R.HostReads)
    Roots.push_back(Read.IfWritten.When);
  for (const HostRange &Range : R.HostRanges)
    Roots.insert(Roots.end(), {Range.Items, Range.Address, Range.Bytes});
  for (const Exchange &E : R.Exchanges)
    Roots.insert(Roots.end(), {E.Slab, E.Field, E.RowBytes});
  return Roots;
}

const CarriedScalar *findLateInput(const Region &R) {
  const LateValues Late(R);
  if (Late.hasScalars())
    for (Expr N : nodesOf(inputsOfStep(R)))
      if (N->Kind == Op::Carried && Late.isScalar(N->Number))
        return &R.Carried[N->Number];
  return nullptr;
}

bool controlReadsPastStop(const Region &R) {
  if (!stopCondition(R))
    return false;
  const LateValues Late(R);
  std::vector<Expr> Ahead;
  Ahead.reserve(R.Carried.size());
  for (const CarriedScalar &C : R.Carried)
    Ahead.push_back(C.Next);
  for (const SyncPoint &P : R.SyncPoints)
    if (!Late.contains(P.When))
      Ahead.push_back(P.When);
  for (const HostRange &Range : R.HostRanges)
    Ahead.insert(Ahead.end(), {Range.Items, Range.Address, Range.Bytes});
  return std::ranges::any_of(nodesOf(Ahead), [&](Expr N) {
    return (N->Kind == Op::Load || N->Kind == Op::Lookup) &&
           variation(R, N) & (WithStep | WithCarried | WithReduced);
  });
}

static bool changesInTime(const Region &R, Expr E) {
  return variation(R, E) & (WithStep | WithCarried | WithReduced);
}

/// The nodes that a stage may evaluate at a point in one step and not another.
static std::vector<Expr> nodesUnderChangingTests(const Region &R,
                                                 const Stage &S) {
  std::vector<Expr> Arms;
  for (const Store &Assignment : S.Stores)
    if (Assignment.Condition && changesInTime(R, Assignment.Condition))
      Arms.push_back(Assignment.Value);
  for (const ReductionUpdate &Term : S.ReductionUpdates)
    if (Term.Condition && changesInTime(R, Term.Condition))
      Arms.push_back(Term.Value);
  for (Expr N : nodesOf(expressionsOf(S)))
    if (N->Kind == Op::Select && changesInTime(R, N->Operands[0]))
      Arms.insert(Arms.end(), {N->Operands[1], N->Operands[2]});
  return nodesOf(Arms);
}

/// Why a stage might not finish in a step after the last, even if its indices
/// and divisors are the same in every step.
static std::optional<NotApplicable> whyMayNotFinish(const Region &R,
                                                    const Stage &S) {
  if (iterates(expressionsOf(S)))
    return NotApplicable{"a loop at a point might not end in a step after the "
                         "last"};
  for (Expr N : nodesUnderChangingTests(R, S))
    if (N->Kind == Op::Lookup || isPartialDivision(N))
      return NotApplicable{"a step after the last could reach a table or a "
                           "division that no earlier one does"};
  return std::nullopt;
}

std::optional<NotApplicable> whyNoSpeculation(const Region &R) {
  std::vector<Expr> Roots = {stopCondition(R)};
  for (const Reduction &F : R.Reductions)
    Roots.push_back(F.Initial);
  std::vector<Access> Elements = loadsUnder(Roots);
  for (const Stage &S : R.Stages)
    if (Roots[0])
      std::ranges::copy(loadsOf(S), std::back_inserter(Elements));
  for (const Access &Element : Elements)
    if (R.Buffers[Element.Buffer].StepStride)
      return NotApplicable{cat("'", R.Buffers[Element.Buffer].Name,
                               "' may end where the loop stops")};
  for (const Stage &S : R.Stages) {
    std::ranges::copy(expressionsOf(S), std::back_inserter(Roots));
    for (const Store &Assignment : S.Stores)
      if (const Buffer &B = R.Buffers[Assignment.Element.Buffer]; B.StepStride)
        return NotApplicable{
            cat("'", B.Name, "' may end where the loop stops")};
    for (const Range &Along : S.Domain)
      if (!S.Points && (Along.Lo.PerStep < 0 || Along.Hi.PerStep > 0))
        return NotApplicable{"a sweep grows until the loop stops"};
  }
  for (Expr N : nodesOf(Roots)) {
    if (N->Kind == Op::Lookup && changesInTime(R, N->Operands[0]))
      return NotApplicable{cat("a step after the last could read beyond '",
                               R.Buffers[N->Number].Name, "'")};
    if (isPartialDivision(N) && changesInTime(R, N->Operands[1]) &&
        !(N->Variation & WithReduced))
      return NotApplicable{"a step after the last could divide by zero"};
  }
  if (stopCondition(R))
    for (const Stage &S : R.Stages)
      if (std::optional<NotApplicable> Why = whyMayNotFinish(R, S))
        return Why;
  return std::nullopt;
}

} // namespace stencilc::analysis
