#include "analysis/RunAhead.h"

#include "analysis/Reductions.h"

#include <algorithm>

namespace stencilc::analysis {

using namespace ir;

Expr withTotalDivisions(Expr E) {
  return rewrite(E, [](Expr N) {
    const Type T = N->ValueType;
    if ((N->Kind != Op::Divide && N->Kind != Op::Remainder) || isReal(T) ||
        constantOf(N->Operands[1]).value_or(0) > 0)
      return N;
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

bool controlWaits(const Region &R) {
  std::vector<Expr> Ahead;
  for (const CarriedScalar &C : R.Carried) {
    if (C.Next->Variation & WithReduced)
      return true;
    Ahead.push_back(C.Next);
  }
  for (const SyncPoint &P : R.SyncPoints)
    if (!(P.When->Variation & WithReduced))
      Ahead.push_back(P.When);
  return stopCondition(R) && std::ranges::any_of(nodesOf(Ahead), [&](Expr N) {
           return (N->Kind == Op::Load || N->Kind == Op::Lookup) &&
                  variation(R, N) & (WithStep | WithCarried);
         });
}

} // namespace stencilc::analysis
