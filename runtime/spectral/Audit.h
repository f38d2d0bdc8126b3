// The default's test of a jump: that every cell is right.
//
// A method bounds its error by one number for the whole grid, since transforms
// spread their rounding over all of it. So a cell is right if its update reads
// some value that is far above that bound.
#ifndef STENCILC_SPECTRAL_AUDIT_H
#define STENCILC_SPECTRAL_AUDIT_H

#include "spectral/Solver.h"

namespace stencilc::spectral {

/// The error allowed in a cell, relative to the largest that its update reads.
inline double cellTolerance(const Field &Of) {
  return Of.IsFloat ? 1e-5 : 1e-7;
}

/// What the audit allows for between a method's bound and the cells that the
/// loop leaves: the steps computed after the jump carry its error on, and may
/// read smaller values than the audit saw.
constexpr double AuditMargin = 8;

/// Whether the update of some point reads only cells of `Current` and
/// `Previous`, which may be empty, whose magnitudes are at most `Threshold`.
/// Dirichlet cells do not count, nor do points that cannot have an error.
bool readsOnlyBelow(Solver &Call, const Grid &Current, const Grid &Previous,
                    double Threshold);

/// Where a jump stands in the run of a loop.
struct JumpContext {
  /// The jumps taken so far, whose errors are in the data.
  int64_t Earlier = 0;
  /// The most steps that may follow it.
  double StepsAfter = 0;
};

/// Whether the result of `Work` keeps zeros, and has each cell's error within
/// `cellTolerance`.
bool isEveryCellRight(Solver &Call, const Job &Work, const Accepted &Result,
                      const JumpContext &Run);

} // namespace stencilc::spectral

#endif
