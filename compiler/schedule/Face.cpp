#include "schedule/Face.h"

#include "ir/Text.h"
#include "schedule/Legality.h"

namespace stencilc::schedule {

using analysis::Dependence;

/// The most that the part of h in space can fall along a dependence.
static std::optional<int64_t> fallAlong(const Face &F, const Dependence &D) {
  int64_t Fall = 0;
  for (int Axis = 0; Axis < ir::MaxAxes; ++Axis) {
    if (F.PerAxis[Axis] == 0)
      continue;
    const std::optional<int64_t> Worst =
        F.PerAxis[Axis] > 0 ? D.Distance[Axis].Least : D.Distance[Axis].Most;
    if (!Worst)
      return std::nullopt;
    // Moving back by b crosses at most ceil(b / Cell) edges of cells.
    const int64_t Back = -F.PerAxis[Axis] * *Worst, Cell = F.Cell[Axis];
    Fall += Back > 0 ? (Back + Cell - 1) / Cell : Back / Cell;
  }
  return Fall;
}

/// A face is legal iff h.d >= 0 for every dependence d (Bandishti et al., SC
/// 2012). With the slope fixed that bounds differences of shifts, so the least
/// shifts are longest paths, and exist iff no cycle gains (Bellman-Ford).
static bool findShifts(Face &F, const std::vector<Dependence> &All,
                       size_t Stages) {
  F.Shift.assign(Stages, 0);
  for (size_t Round = 0; Round <= Stages; ++Round) {
    bool Settled = true;
    for (const Dependence &D : All) {
      const int64_t Needed =
          F.Shift[D.From] + *fallAlong(F, D) - F.PerStep * D.LeastSteps;
      if (F.Shift[D.To] < Needed) {
        F.Shift[D.To] = Needed;
        Settled = false;
      }
    }
    if (Settled)
      return true;
  }
  return false;
}

ir::Result<Face> findFace(const ir::Region &R,
                          const analysis::Dependences &Found, Face F) {
  constexpr int Steepest = 256;
  for (const Dependence &D : Found.All) {
    const unsigned Line = R.Stages[D.To].Where.Line;
    const std::optional<int64_t> Fall = fallAlong(F, D);
    if (D.isCarried() && (!Fall || *Fall > 0))
      return ir::NotApplicable{ir::cat("points of the sweep at line ", Line,
                                       " depend on each other within a step")};
    if (!Fall)
      return ir::NotApplicable{ir::cat("the sweep at line ", Line,
                                       " depends on points at any distance")};
  }
  for (F.PerStep = 1; F.PerStep <= Steepest; ++F.PerStep) {
    if (!findShifts(F, Found.All, R.Stages.size()))
      continue;
    if (std::optional<ir::NotApplicable> Illegal = checkLegality(R, Found, F))
      return *Illegal;
    return F;
  }
  return ir::NotApplicable{
      ir::cat("a step reaches more than ", Steepest, " points")};
}

} // namespace stencilc::schedule
