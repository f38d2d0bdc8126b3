// What the skipped steps of a loop would have done besides storing values.
#ifndef STENCILC_SPECTRAL_SIDEEFFECTS_H
#define STENCILC_SPECTRAL_SIDEEFFECTS_H

#include "spectral/Solver.h"

namespace stencilc::spectral {

/// What the expressions for time-dependent Dirichlet values do in a run.
struct DriveEffects {
  Range Values;
  /// The exceptions raised, but for FE_INEXACT, and the last `errno` set, or 0.
  int Raised = 0, Errno = 0;
};

/// Evaluates them in every step of the job and in the next, in order. A method
/// may read only the latest steps, but a NaN in any would never go away.
DriveEffects scanDrive(const Problem &P, const Job &Work);
/// The predicted cost of that; 0 if nothing is driven.
double scanSeconds(const Problem &P, const Job &Work);

/// Whether a partial result could overflow in one of the steps up to `Result`.
/// `GainAt` is as in `stencilc_loop`.
bool mayOverflow(const Problem &P, const Job &Work, const Accepted &Result,
                 decltype(stencilc_loop::gain_at) GainAt);

} // namespace stencilc::spectral

#endif
