// The configurations that the predictor chooses among.
#ifndef STENCILC_RUNTIME_PREDICT_CANDIDATES_H
#define STENCILC_RUNTIME_PREDICT_CANDIDATES_H

#include "predict/Request.h"
#include "predict/Workload.h"

namespace stencilc::runtime {

/// For each strategy that computes every step and whose needs the machine
/// meets, the configuration that the analytic model likes best, with that
/// model's time. The sweep comes first.
std::vector<Candidate> analyticCandidates(const Problem &P,
                                          const Request &Asked);

/// `Start`, and then the other sizes, threads, groups and ways to divide that
/// its strategy may have, with the analytic model's times.
std::vector<Candidate> variantsOf(const Problem &P, const Request &Asked,
                                  const Candidate &Start);

} // namespace stencilc::runtime

#endif
