// Makes a loop that tests a sum stop on the step on which the source's does.
#ifndef STENCILC_RUNTIME_CORE_SUMCHECK_H
#define STENCILC_RUNTIME_CORE_SUMCHECK_H

#include "core/Effects.h"
#include "core/Instance.h"

#include <utility>

namespace stencilc::runtime {

/// Whether the loop goes on after the step whatever the order of its checked
/// sums, given their values in one order.
bool surelyGoesOn(const Instance &Inst, const stencilc_block &Block, Int Step,
                  const stencilc_value *Reduced);

/// Runs the stages of a step whose sums are tested: in any order, and again in
/// the source's if a sum is within its rounding error of the limit.
class SumChecker {
public:
  /// Calls `ReduceStage(Stage, InOrder)` for each stage, which adds to
  /// `Reduced`. Unless `GoesOn()` once the loop's test is known, the stages
  /// that gave its sums run again in the source's order. Returns false if the
  /// step must instead run as written, which it still can.
  template <typename Reducer, typename Test>
  bool runStep(const stencilc_region &Region, stencilc_value *Reduced,
               Reducer ReduceStage, Test GoesOn) {
    const stencilc_recheck &Recheck = Region.convergence.recheck;
    auto ReduceStages = [&](int First, int End, bool InOrder) {
      for (int Stage = First; Stage < End; ++Stage)
        ReduceStage(Stage, InOrder);
    };
    ReduceStages(0, Recheck.first_stage, false);
    if (Recheck.end_stage > 0 && !takesAnyOrder(Region, Reduced, [&] {
          ReduceStages(Recheck.first_stage, Recheck.end_stage, false);
          return GoesOn();
        })) {
      if (Recheck.doubt_as_written)
        return false;
      ReduceStages(Recheck.first_stage, Recheck.end_stage, true);
    }
    ReduceStages(Recheck.end_stage, Region.stage_count, false);
    return true;
  }

  /// Whether to sum this step in the source's order straight away, because a
  /// recent sum was within its rounding error of the limit. Such steps come in
  /// runs, and this saves most of them a wasted pass in another order.
  bool presumesDoubt() {
    return std::exchange(Presumed, std::max(Presumed - 1, 0)) > 0;
  }

private:
  /// Whether `Try` ran and held. If not, `Reduced` is as it was, and what it
  /// raised is forgotten.
  template <typename Attempt>
  bool takesAnyOrder(const stencilc_region &Region, stencilc_value *Reduced,
                     Attempt Try) {
    if (presumesDoubt())
      return false;
    std::array<stencilc_value, STENCILC_MAX_REDUCTIONS> Before;
    std::copy_n(Reduced, Region.reduction_count, Before.begin());
    const Effects Raised = raisedHere();
    if (Try()) {
      Backoff = 0;
      return true;
    }
    std::copy_n(Before.begin(), Region.reduction_count, Reduced);
    raisedHere() = Raised;
    constexpr int LongestBackoff = 63;
    Presumed = Backoff;
    Backoff = std::min(2 * Backoff + 1, LongestBackoff);
    return false;
  }

  int Presumed = 0, Backoff = 0;
};

} // namespace stencilc::runtime

#endif
