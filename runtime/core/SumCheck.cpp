#include "core/SumCheck.h"

#include <cfenv>
#include <cmath>
#include <limits>

namespace stencilc::runtime {

/// The least and the greatest value that another order can give a sum. In any
/// order, n terms err by at most n u times the sum of their magnitudes, for a
/// unit roundoff u (Jeannerod and Rump, SIMAX 34, 2013). One order is in
/// `Real`, and the other in `double`.
template <typename Real>
static std::array<double, 2> roundingRange(double Terms, double Sum,
                                           double Magnitude, bool HasOneSign) {
  using Limits = std::numeric_limits<Real>;
  if (!std::isless(Magnitude, static_cast<double>(Limits::max()) / 4))
    return {-HUGE_VAL, HUGE_VAL};
  // Directed rounding errs twice as much, and always the same way.
  const double Roundoff =
      (Limits::epsilon() + std::numeric_limits<double>::epsilon()) *
      (std::fegetround() == FE_TONEAREST ? 0.5 : 2);
  // The slack covers the rounding of each term, and of the bound itself.
  const double Relative = (1.01 * Terms + 4) * Roundoff,
               Underflow = (1.01 * Terms + 4) * Limits::min();
  // Terms of one sign have no partial sum above the total, so they also err by
  // at most n u times that. This still says something when n u exceeds 1.
  return {(HasOneSign ? Sum / (1 + Relative) : Sum - Relative * Magnitude) -
              Underflow,
          Sum + Relative * Magnitude + Underflow};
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
    std::array<double, 2> Ends;
  };
  std::array<Interval, STENCILC_MAX_REDUCTIONS> Intervals;
  int Count = 0;
  for (int Number = 0; Number < Region.reduction_count; ++Number) {
    const stencilc_reduction &Reduction = Region.reductions[Number];
    if (!Reduction.checked_terms)
      continue;
    const std::array<double, 2> Ends =
        (Reduction.type == STENCILC_FLOAT
             ? roundingRange<float>
             : roundingRange<double>)(Points * Reduction.checked_terms,
                                      Reduced[Number].f,
                                      Reduced[Reduction.magnitude].f,
                                      Reduction.magnitude == Number);
    if (!std::isgreater(Ends[0], 0) && !std::isless(Ends[1], 0))
      return false;
    Intervals[Count++] = {Number, Ends};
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
