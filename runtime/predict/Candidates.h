// The configurations that the predictor chooses among.
#ifndef STENCILC_RUNTIME_PREDICT_CANDIDATES_H
#define STENCILC_RUNTIME_PREDICT_CANDIDATES_H

#include "predict/Sizes.h"

namespace stencilc::runtime {

/// What the user has fixed. Zeros are left to the predictor.
struct Request {
  int Threads = 1; ///< At most.
  stencilc_strategy Forced = STENCILC_ORIGINAL;
  int GroupSize = 0;
  TileSizes Tile{};
  /// The steps may yet be skipped, so the machine is not worth examining.
  bool Rough = false;
};

struct Candidate {
  Configuration Setting;
  double StepSeconds = 0;
};

/// The hardware half of the applicability filter (Nesterenko et al., PMAM 2022,
/// Table 1): what the strategy targets and the machine lacks, or null.
const char *missingHardware(stencilc_strategy Strategy, const Machine &M);

/// For each strategy that computes every step and passes the filter, the
/// configuration that the analytic model likes best, with that model's time.
/// The sweep comes first.
std::vector<Candidate> analyticCandidates(const Problem &P,
                                          const Request &Asked);

/// `Start`, and then the other sizes, threads, groups and ways to divide that
/// its strategy may have, with the analytic model's times.
std::vector<Candidate> variantsOf(const Problem &P, const Request &Asked,
                                  const Candidate &Start);

} // namespace stencilc::runtime

#endif
