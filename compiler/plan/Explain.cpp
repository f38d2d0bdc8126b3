#include "plan/Explain.h"

#include "analysis/Intensity.h"
#include "core/Log.h"
#include "ir/Text.h"
#include "plan/Descriptor.h"
#include "plan/Findings.h"
#include "predict/Predictor.h"

namespace stencilc::plan {

using ir::cat;

std::vector<Remark> explain(const Plan &P, const Workload &) {
  std::vector<Remark> All;
  for (const Verdict &V : P.Verdicts)
    All.push_back({P.Region.Where,
                   cat(nameOf(V.Subject),
                       V.Excluded ? " does not apply: " + V.Excluded->Cause
                                  : " applies")});
  return All;
}

} // namespace stencilc::plan
