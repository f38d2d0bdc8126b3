// Iteration to convergence: the step at which it stops, and the steady state.
#ifndef STENCILC_SPECTRAL_CONVERGENCE_H
#define STENCILC_SPECTRAL_CONVERGENCE_H

#include "spectral/Solver.h"

namespace stencilc::spectral {

/// The step at which the largest change of any cell first falls to a limit.
struct Crossing {
  double Limit;
  /// The number of steps before it, which change some cell by more than
  /// `Limit`.
  int64_t Steps;
  /// False if the search ended first.
  bool Converges;
  /// `Noise` bounds the effect of the loop's own rounding on a change. The
  /// changes just before and after the crossing are `Noise + Margin` or more
  /// from the limit.
  double Noise, Margin;
};

/// Searches the next `Most` steps. Declines if the answer depends on rounding.
Crossing findCrossing(Solver &Call, double Limit, int64_t Most);

/// Whether a loop that goes on from `Result`, the state after `Skipped` steps,
/// crosses the limit in the predicted step despite the error in that state.
bool keepsCrossing(Solver &Call, const Accepted &Result, int64_t Skipped,
                   const Crossing &Predicted);

/// Estimates by how much the rounding errors of `Steps` plain steps, on values
/// up to `Largest`, can alter the change in the next step.
double changeNoise(Solver &Call, double Largest, int64_t Steps);

/// The change of each cell in the step after `Result`, the result of `Work`. At
/// second order in time it is the change in the step before.
Grid changeAfter(Solver &Call, const Job &Work, const Accepted &Result);

/// The limit of the state after infinitely many steps. Declines if there is
/// none.
Accepted steadyState(Solver &Call);

} // namespace stencilc::spectral

#endif
