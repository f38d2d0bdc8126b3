// Guesses the reductions of steps to come, and so where a loop will stop.
//
// A residual falls as a power of time at first, and by the same factor in each
// step later on. Three of its values choose among such curves.
#ifndef STENCILC_RUNTIME_INVOCATION_EXTRAPOLATION_H
#define STENCILC_RUNTIME_INVOCATION_EXTRAPOLATION_H

#include "base/Box.h"

#include <vector>

namespace stencilc::runtime {

class Extrapolation {
public:
  /// Takes the reductions of a step, which counts from the loop's first.
  /// Throws `std::bad_alloc`.
  void observe(const stencilc_region &Region, Int Step,
               const stencilc_value *Reduced);
  /// Whether there have been three such steps.
  bool hasTrend() const { return !Older.Values.empty(); }
  void guess(const stencilc_region &Region, Int Step,
             stencilc_value *Reduced) const;

private:
  struct Sample {
    Int Step = 0;
    std::vector<stencilc_value> Values;
  };
  /// The trend runs from `Older` to `Latest`. They lie further apart as the
  /// loop goes on, so that a residual which oscillates does not mislead.
  Sample Older, Middle, Latest;
};

} // namespace stencilc::runtime

#endif
