// The cell-by-cell accuracy test that a fast-forward must pass by default.
//
// Transforms spread their rounding errors over the whole grid, so a method
// gives one absolute error bound for all cells. A cell therefore meets its
// relative tolerance if its update reads some value that is far above that
// bound.
#ifndef STENCILC_SPECTRAL_CELLACCURACY_H
#define STENCILC_SPECTRAL_CELLACCURACY_H

#include "spectral/Solver.h"

namespace stencilc::spectral {

/// The error allowed in a cell, relative to the largest that its update reads.
inline double cellTolerance(const Field &Cells) {
  return Cells.IsFloat ? 1e-5 : 1e-7;
}

/// A safety factor on a method's error bound. The steps that are computed after
/// a fast-forward carry its error on, and may read smaller values than this
/// test saw.
constexpr double CellErrorMargin = 8;

/// Whether the update of some point reads only cells of `Current` and
/// `Previous`, which may be empty, whose magnitudes are at most `Threshold`.
/// Dirichlet cells do not count, nor do points that cannot have an error.
bool readsOnlyBelow(Solver &Call, const Grid &Current, const Grid &Previous,
                    double Threshold);

/// Where a fast-forward comes in the run of a loop.
struct RunPosition {
  /// The number of earlier fast-forwards, whose errors are in the data.
  int64_t Earlier = 0;
  /// The most steps that may follow it.
  double StepsAfter = 0;
};

/// Whether each cell's error is within `cellTolerance`, and no cell that the
/// loop might keep at exactly zero has become noise.
bool isEveryCellAccurate(Solver &Call, const Job &Work, const Accepted &Result,
                         const RunPosition &Run);

} // namespace stencilc::spectral

#endif
