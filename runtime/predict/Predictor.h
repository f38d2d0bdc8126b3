// The choice of strategy, threads and sizes for one run of steps.
#ifndef STENCILC_RUNTIME_PREDICT_PREDICTOR_H
#define STENCILC_RUNTIME_PREDICT_PREDICTOR_H

#include "core/Machine.h"
#include "tiles/Family.h"
#include "tiles/Sweep.h"

namespace stencilc::runtime {

/// What the user has fixed. Zeros are left to the predictor.
struct Request {
  int Threads = 1; ///< At most.
  stencilc_strategy Forced = STENCILC_ORIGINAL;
  int GroupSize = 0;
  TileSizes Tile{};
};

struct Candidate {
  Configuration Setting;
  double StepSeconds = 0;
};

struct Choice {
  Configuration Best;
  double StepSeconds = 0;
  SweepShape Sweep; ///< For steps that are not tiled.
  /// The steps that a convergence loop's witness should vouch for at a time.
  Int Lookahead = 0;
};

/// The hardware half of the applicability filter (Nesterenko et al., PMAM 2022,
/// Table 1): what the strategy targets and the machine lacks, or null.
const char *missingHardware(stencilc_strategy Strategy, const Machine &M);

/// The bytes a second that the model takes memory to supply to some threads.
double memoryRate(const Machine &M, int Threads);

/// The best configuration of each strategy that computes every step and that
/// applies to the code and to the machine, fastest first.
std::vector<Candidate> rank(const Run &R, Int Steps, const Request &Asked,
                            const Machine &M);

Choice predict(const Run &R, Int Steps, const Request &Asked);

} // namespace stencilc::runtime

#endif
