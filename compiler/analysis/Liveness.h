// Which arrays hold values that a later stage may read.
#ifndef STENCILC_ANALYSIS_LIVENESS_H
#define STENCILC_ANALYSIS_LIVENESS_H

#include "analysis/FlowDependences.h"

namespace stencilc::analysis {

/// A buffer is live at a place in the step if the region may yet read one of
/// the values that its storage holds there, boundary cells included. The user's
/// own code may read any array once the entry returns. So whoever leaves out
/// the stores to a dead buffer must make them in the last step.
struct Liveness {
  FlowDependences Flow;
  /// By stage and buffer, with one more row for the end of the step.
  std::vector<std::vector<bool>> LiveBefore;

  bool isLiveIn(int Buffer) const { return LiveBefore.front()[Buffer]; }
  /// The buffer has its role in this step, before the arrays rotate.
  bool isLiveOut(int Buffer) const { return LiveBefore.back()[Buffer]; }
  bool isDeadAfter(int Stage, int Buffer) const {
    return !LiveBefore[Stage + 1][Buffer];
  }
};

/// Marks each buffer from the stores of its values to their loads:
///
///   f[i] = u[i+1] - u[i];    =>   u is live throughout, and f only between
///   u[i] += f[i] - f[i-1];        the two stages
Liveness findLiveness(const ir::Region &R, FlowDependences Flow);

std::string print(const ir::Region &R, const Liveness &Live);

} // namespace stencilc::analysis

#endif
