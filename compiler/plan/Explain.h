// A plan in words.
#ifndef STENCILC_PLAN_EXPLAIN_H
#define STENCILC_PLAN_EXPLAIN_H

#include "plan/Plan.h"

namespace stencilc::plan {

/// The run to make predictions for. What is left at 0 or empty is assumed: a
/// grid far larger than the cache, and all of this machine's cores.
struct AssumedRun {
  std::vector<int64_t> Grid; ///< From the outermost axis.
  int64_t Steps = 0;
  int Threads = 0;
};

struct Remark {
  ir::Location Where;
  std::string Text;
};

/// A few sentences: the stencil, the strategies that apply and why the others
/// do not, and the predicted choice.
std::vector<std::string> summarize(const Plan &P, const AssumedRun &Assumed);

/// The properties, whether each strategy applies, the predicted choice with its
/// arithmetic intensity, and the statements that limit a tile's depth.
std::vector<Remark> explain(const Plan &P, const AssumedRun &Assumed);

} // namespace stencilc::plan

#endif
