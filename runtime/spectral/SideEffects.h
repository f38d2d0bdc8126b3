// What the skipped steps of a loop would have done besides storing values.
#ifndef STENCILC_SPECTRAL_SIDEEFFECTS_H
#define STENCILC_SPECTRAL_SIDEEFFECTS_H

#include "spectral/Solver.h"

namespace stencilc::spectral {

/// The values and side effects of the expressions for time-dependent Dirichlet
/// values, over a run.
struct DirichletEffects {
  Range Values;
  /// The exceptions raised, but for FE_INEXACT, and the last `errno` set, or 0.
  int Raised = 0, Errno = 0;
};

/// Evaluates those expressions in order, for every step of the job and for the
/// next. A method may read only the last steps' values, but in the loop a NaN
/// from any step would persist.
DirichletEffects scanDirichletValues(const Problem &P, const Job &Work);
/// The predicted cost of `scanDirichletValues`; 0 if no value depends on time.
double scanSeconds(const Problem &P, const Job &Work);

/// Whether a partial result could overflow in one of the steps up to `Result`.
/// `GainAt` is as in `stencilc_loop`.
bool mayOverflow(const Problem &P, const Job &Work, const Accepted &Result,
                 decltype(stencilc_loop::gain_at) GainAt);

} // namespace stencilc::spectral

#endif
