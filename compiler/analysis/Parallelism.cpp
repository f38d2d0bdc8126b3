#include "analysis/Parallelism.h"

#include <algorithm>

namespace stencilc::analysis {

/// Whether the loop `Depth` from the innermost runs up the axis as deep.
static bool ascendsInPlace(const ir::Region &R, const ir::Stage &S, int Depth) {
  const int Axis = R.Axes - 1 - Depth;
  return !S.Points && Axis >= 0 && S.Order[Axis].Axis == Axis &&
         !S.Order[Axis].Descending;
}

Parallelism findParallelism(const ir::Region &R, const Dependences &Found,
                            int Stage) {
  const ir::Stage &S = R.Stages[Stage];
  const int Inner = R.Axes - 1;
  Parallelism P{.Axes = (1 << R.Axes) - 1,
                .WholeRows = ascendsInPlace(R, S, 0),
                .RowLag = ascendsInPlace(R, S, 0) && ascendsInPlace(R, S, 1)};
  for (const Dependence &D : Found.All) {
    if (D.From != Stage || !D.isCarried())
      continue;
    for (int Axis = 0; Axis < R.Axes; ++Axis)
      if (!D.Distance[Axis].isZero())
        P.Axes &= ~(1 << Axis);
    if (!D.Anti &&
        std::all_of(D.Distance.begin(), D.Distance.begin() + Inner,
                    [](const DistanceRange &A) { return A.mayBeZero(); }))
      P.WholeRows = false;
    // Point x of row y runs at time x + lag * y, which must grow along D.
    const std::optional<int64_t> Back = D.Distance[Inner].Least;
    P.RowLag = P.RowLag && Back ? std::max(P.RowLag, 1 - *Back) : 0;
  }
  P.WholeRows |= P.along(Inner);
  return P;
}

} // namespace stencilc::analysis
