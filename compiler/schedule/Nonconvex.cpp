#include "schedule/Nonconvex.h"

#include <algorithm>

namespace stencilc::schedule {

ir::Result<std::vector<Face>>
findObliqueFaces(const ir::Region &R, const analysis::Dependences &Found) {
  if (R.Axes < 2)
    return ir::NotApplicable{"every stencil in one dimension is convex"};
  if (Found.Rings[0] || Found.Rings[1])
    return ir::NotApplicable{"an axis wraps round"};
  Face Normal;
  for (const analysis::Dependence &D : Found.All) {
    if (D.isCarried())
      return ir::NotApplicable{"points depend on each other within a step"};
    if (!D.Distance[0].isZero() && !D.Distance[1].isZero())
      return ir::NotApplicable{
          "the stencil has diagonal points, so is not a star"};
    for (int Axis = 0; Axis < 2; ++Axis)
      Normal.Cell[Axis] = std::max<int64_t>(
          {Normal.Cell[Axis], -D.Distance[Axis].Least.value_or(0),
           D.Distance[Axis].Most.value_or(0)});
  }
  if (Normal.Cell[0] == 1 && Normal.Cell[1] == 1)
    return ir::NotApplicable{"a star of radius 1 is convex already"};
  std::vector<Face> Oblique;
  for (const auto &Signs : {std::array{1, 1, 0}, std::array{-1, -1, 0},
                            std::array{1, -1, 0}, std::array{-1, 1, 0}}) {
    Normal.PerAxis = Signs;
    ir::Result<Face> F = findFace(R, Found, Normal);
    if (const auto *Why = std::get_if<ir::NotApplicable>(&F))
      return *Why;
    Oblique.push_back(std::get<Face>(F));
  }
  return Oblique;
}

} // namespace stencilc::schedule
