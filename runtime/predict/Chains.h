// Sizes and times for the tiles of a loop chain: see chain/Schedule.h.
#ifndef STENCILC_RUNTIME_PREDICT_CHAINS_H
#define STENCILC_RUNTIME_PREDICT_CHAINS_H

#include "predict/Request.h"
#include "predict/Workload.h"

#include <optional>

namespace stencilc::runtime {

/// The best configuration that is `Chained`, with the analytic model's time.
/// There is none if it would take longer than `Rival`, or gain nothing over
/// sweeps, unless the user asks for it.
std::optional<Candidate> chainedCandidate(const Problem &P,
                                          const Request &Asked, double Rival);

/// Whether the user's request for `rect` is to be met by such tiles.
bool asksForChain(const Problem &P, const Request &Asked);

} // namespace stencilc::runtime

#endif
