// What the regressions see of a run and of a configuration. Stored models go by
// position: the run's list may grow at its end, and any other change needs a
// new version of their format.
#ifndef STENCILC_RUNTIME_PREDICT_FEATURES_H
#define STENCILC_RUNTIME_PREDICT_FEATURES_H

#include "predict/Candidates.h"

namespace stencilc::runtime {

using Features = std::vector<double>;
constexpr size_t RunFeatureCount = 16, ConfigurationFeatureCount = 9;
/// Files may lack the run's features after these, which are 0 for one sweep of
/// long, aligned rows that are not interleaved.
constexpr size_t LeastRunFeatures = 11;

/// The kernel's properties and the execution's, with sizes relative to this
/// machine's caches.
Features runFeatures(const Problem &P, const Request &Asked);

/// How a configuration differs from `Start`, its strategy's analytic choice.
Features configurationFeatures(const Problem &P, const Candidate &C,
                               const Candidate &Start);

} // namespace stencilc::runtime

#endif
