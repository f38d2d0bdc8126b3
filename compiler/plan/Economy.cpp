#include "plan/Economy.h"

#include "ir/Affine.h"

#include <algorithm>

namespace stencilc::plan {

/// The axes along which the stage is more than a few points thick.
static int countThickAxes(const ir::Region &R, const ir::Stage &S) {
  constexpr int64_t ThickestEdge = 4;
  return S.Points ? 0
                  : std::count_if(S.Domain.begin(), S.Domain.begin() + R.Axes,
                                  [](const ir::Range &Along) {
                                    const auto Extent = ir::constantDifference(
                                        Along.Hi.Start, Along.Lo.Start);
                                    return !Extent || *Extent > ThickestEdge;
                                  });
}

void economize(const ir::Region &R,
               const std::vector<analysis::Parallelism> &Freedoms,
               std::vector<KernelShape> &Shapes) {
  constexpr size_t ManyStages = 16, VeryManyStages = 64;
  if (R.Stages.size() <= ManyStages)
    return;
  int OfSweeps = 0;
  for (const ir::Stage &S : R.Stages)
    OfSweeps = std::max(OfSweeps, countThickAxes(R, S));
  for (size_t Number = 0; Number < Shapes.size(); ++Number) {
    KernelShape &Shape = Shapes[Number];
    if (Shape.Kind != KernelShape::Form::Vectors)
      continue;
    const bool IsEdge = countThickAxes(R, R.Stages[Number]) < OfSweeps;
    Shape.ServesShortRows = Shape.MayOverrun = false;
    if (IsEdge && Freedoms[Number].along(R.Axes - 1)) {
      Shape.Kind = KernelShape::Form::Simd;
      Shape.NarrowSize = 0;
    }
    if (IsEdge || R.Stages.size() > VeryManyStages)
      Shape.Jam = {};
  }
}

} // namespace stencilc::plan
