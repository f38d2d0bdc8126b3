// The most that a region's strategies can do for it, and what holds it back.
// This depends on the code alone, and not on the machine or the grid.
#ifndef STENCILC_PLAN_OUTCOME_H
#define STENCILC_PLAN_OUTCOME_H

#include "plan/Plan.h"

namespace stencilc::plan {

/// From the least gain to the most.
enum class Outcome {
  Left,
  Swept,           ///< Vectorised and threaded, one sweep at a time.
  TiledWithinStep, ///< A tile spans several sweeps, but only one step.
  Tiled,           ///< A tile spans several steps.
  Skipped,         ///< Steps are fast-forwarded, if the data allows it.
};

struct Assessment {
  Outcome Computed = Outcome::Swept; ///< For the steps that are not skipped.
  bool MaySkip = false;
  /// What keeps `Computed` below `Tiled`.
  std::vector<ir::RejectReason> Obstacles{};
  int Sweeps = 0; ///< The stages that are more than an edge or a few points.
};

Assessment assess(const Plan &P);

/// Why none of the region's steps will be skipped, if none will.
std::optional<ir::NotApplicable> whyNotSkipped(const Plan &P);

/// Whether the region's kernels call the spectral library, which needs FFTW.
bool linksFftw(const Plan &P);

} // namespace stencilc::plan

#endif
