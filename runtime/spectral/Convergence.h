// Runs whose length depends on the data.
#ifndef STENCILC_SPECTRAL_CONVERGENCE_H
#define STENCILC_SPECTRAL_CONVERGENCE_H

#include "spectral/Solver.h"

namespace stencilc::spectral {

/// Where the largest change in a step falls to a limit.
struct Crossing {
  double Limit;
  /// The steps that change some cell by more.
  int64_t Steps;
  /// False if the search ended first.
  bool Found;
  /// How far the loop's own rounding can move a change, and how much further
  /// the changes on either side are from the limit.
  double Noise, Margin;
};

/// Searches the next `Most` steps. Declines if rounding would decide.
Crossing findCrossing(Solver &Call, double Limit, int64_t Most);

/// Whether the steps after `Result`, a jump over the first `Jump`, cross the
/// limit in the same step despite its error.
bool keepsCrossing(Solver &Call, const Accepted &Result, int64_t Jump,
                   const Crossing &Wanted);

/// How far the rounding in that many steps of a loop, on values up to
/// `Largest`, can move the change in the next step.
double changeNoise(Solver &Call, double Largest, int64_t Steps);

/// The change of each cell in a step next to `Result`, which `Work` gave.
Grid changeAfter(Solver &Call, const Job &Work, const Accepted &Result);

Accepted steadyState(Solver &Call);

} // namespace stencilc::spectral

#endif
