#include "analysis/Parallelism.h"

#include "ir/Text.h"

#include <algorithm>

namespace stencilc::analysis {

/// Whether the loop that is `Depth` out from the innermost ascends, and runs
/// along the axis that is as far from the last.
static bool ascendsInStorageOrder(const ir::Region &R, const ir::Stage &S,
                                  int Depth) {
  const int Axis = R.Axes - 1 - Depth;
  return !S.Points && Axis >= 0 && S.Order[Axis].Axis == Axis &&
         !S.Order[Axis].Descending;
}

static Parallelism parallelismOf(const ir::Region &R, const Dependences &Deps,
                                 int Stage) {
  const ir::Stage &S = R.Stages[Stage];
  const int Inner = R.Axes - 1;
  Parallelism P{.Axes = (1 << R.Axes) - 1,
                .WholeRows = ascendsInStorageOrder(R, S, 0),
                .RowLag = ascendsInStorageOrder(R, S, 0) &&
                          ascendsInStorageOrder(R, S, 1)};
  for (const Dependence &D : Deps.All) {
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

std::vector<Parallelism> findParallelism(const ir::Region &R,
                                         const Dependences &Deps) {
  std::vector<Parallelism> Stages(R.Stages.size());
  for (size_t Stage = 0; Stage < Stages.size(); ++Stage)
    Stages[Stage] = parallelismOf(R, Deps, Stage);
  return Stages;
}

std::string print(const ir::Region &R, const std::vector<Parallelism> &Stages) {
  std::ostringstream Out;
  for (size_t Stage = 0; Stage < Stages.size(); ++Stage) {
    const Parallelism &P = Stages[Stage];
    Out << "  stage " << Stage << " parallel";
    for (int Axis = 0; Axis < R.Axes; ++Axis)
      if (P.along(Axis))
        Out << " x" << Axis;
    Out << (P.WholeRows ? " whole-rows" : "") << " row-lag " << P.RowLag
        << '\n';
  }
  return Out.str();
}

} // namespace stencilc::analysis
