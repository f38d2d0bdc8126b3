#include "kernel/passes/MarkSafeLoads.h"

#include "kernel/Effects.h"

#include <algorithm>

namespace stencilc::kernel {

/// Whether `To` is at or beyond `From` along every axis of the same array. The
/// rows of a table are separate allocations.
static bool isAtOrBeyond(const Function &F, Expr From, Expr To) {
  if (From->Number != To->Number)
    return false;
  const Buffer &B = F.Buffers.at(From->Number);
  for (size_t Number = 0; Number < B.Dimensions.size(); ++Number) {
    if (From->Operands[Number] == To->Operands[Number])
      continue;
    const auto Lower = asShifted(From->Operands[Number]);
    const auto Upper = asShifted(To->Operands[Number]);
    if (!Lower || !Upper || Lower->Variable != Upper->Variable ||
        B.Dimensions[Number].IsTable || Upper->Offset < Lower->Offset)
      return false;
  }
  return true;
}

std::unordered_set<Expr> safeElementsOf(const Function &F,
                                        const std::vector<Expr> &Counters,
                                        const Point &Work) {
  std::vector<Expr> Touched;
  for (Expr N : surelyEvaluated(valuesOf(Work)))
    if (N->Kind == Op::Element)
      Touched.push_back(N);
  for (const Assign &Each : Work.Assignments)
    if (Each.Target->Kind == Op::Element && !Each.Condition)
      Touched.push_back(Each.Target);

  // An element that is the same for all points is left out. It could be read
  // although a congruence leaves the box without any point.
  std::unordered_set<Expr> InBounds;
  for (Expr N : nodesOf(valuesOf(Work)))
    if (N->Kind == Op::Element &&
        std::ranges::any_of(Counters, [&](Expr X) { return contains(N, X); }) &&
        std::ranges::any_of(
            Touched, [&](Expr Below) { return isAtOrBeyond(F, Below, N); }) &&
        std::ranges::any_of(
            Touched, [&](Expr Above) { return isAtOrBeyond(F, N, Above); }))
      InBounds.insert(N);
  return InBounds;
}

void markSafeLoads(Function &F) {
  std::vector<Expr> Counters;
  forEach<For>(F.Body, [&](For &Loop) { Counters.push_back(Loop.Counter); });
  forEach<Point>(F.Body, [&](Point &Work) {
    std::unordered_map<Expr, Expr> Marked;
    for (Expr Element : safeElementsOf(F, Counters, Work)) {
      Node Copy = *Element;
      Copy.Flags |= Safe;
      Marked[Element] = intern(std::move(Copy));
    }
    Work = rewritten(Work, substitution(Marked));
  });
}

} // namespace stencilc::kernel
