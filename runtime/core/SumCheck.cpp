#include "core/SumCheck.h"

#include <cfenv>
#include <cmath>
#include <limits>

namespace stencilc::runtime {

/// Reduction far two orders can take a sum apart, or infinity if one may
/// overflow. In any order, n terms err by at most n u times the sum of their
/// magnitudes, for a unit roundoff u (Jeannerod and Rump, SIMAX 34, 2013). One
/// order is in `Real`, and the other in `double`.
template <typename Real>
static double roundingBound(double Terms, double Magnitude) {
  using Limits = std::numeric_limits<Real>;
  if (!std::isless(Magnitude, static_cast<double>(Limits::max()) / 4))
    return INFINITY;
  // Directed rounding errs twice as much, and always the same way.
  const double Roundoff =
      (Limits::epsilon() + std::numeric_limits<double>::epsilon()) *
      (std::fegetround() == FE_TONEAREST ? 0.5 : 2);
  // The slack covers the rounding of each term, and of the bound itself.
  return (1.01 * Terms + 4) * (Roundoff * Magnitude + Limits::min());
}

bool surelyGoesOn(const Instance &Inst, const stencilc_block &Block, Int Step,
                  const stencilc_value *Reduced) {
  const stencilc_region &Region = *Inst.Region;
  double Points = 0;
  for (int Stage = 0; Stage < Region.stage_count; ++Stage)
    if (Inst.Kernels.Stages[Stage].reducing())
      Points += pointsIn(Inst, Stage, Step);

  struct Interval {
    int Number;
    double Ends[2];
  };
  std::array<Interval, STENCILC_MAX_REDUCTIONS> Intervals;
  int Count = 0;
  for (int Number = 0; Number < Region.reduction_count; ++Number) {
    const stencilc_reduction &Reduction = Region.reductions[Number];
    if (!Reduction.checked_terms)
      continue;
    const double Sum = Reduced[Number].f;
    const double Bound =
        (Reduction.type == STENCILC_FLOAT
             ? roundingBound<float>
             : roundingBound<double>)(Points * Reduction.checked_terms,
                                      Reduced[Reduction.magnitude].f);
    if (!std::isgreater(std::fabs(Sum), Bound))
      return false;
    Intervals[Count++] = {Number, {Sum - Bound, Sum + Bound}};
  }

  // The compiler has shown that the loop goes on throughout this box of
  // intervals if it does at each corner.
  std::array<stencilc_value, STENCILC_MAX_REDUCTIONS> Corner;
  std::copy_n(Reduced, Region.reduction_count, Corner.begin());
  for (int Sides = 0; Sides < 1 << Count; ++Sides) {
    for (int Axis = 0; Axis < Count; ++Axis)
      Corner[Intervals[Axis].Number].f =
          Intervals[Axis].Ends[Sides >> Axis & 1];
    if (Region.convergence.stops(&Block, Step, Corner.data()))
      return false;
  }
  return true;
}

} // namespace stencilc::runtime
