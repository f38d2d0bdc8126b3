// How freely the points of one stage may be ordered within a step.
#ifndef STENCILC_ANALYSIS_PARALLELISM_H
#define STENCILC_ANALYSIS_PARALLELISM_H

#include "analysis/Dependences.h"

namespace stencilc::analysis {

struct Parallelism {
  /// Bit a is set if points that differ along axis a are independent.
  int Axes = 0;
  /// Every point of a row may be computed from the values before that row.
  bool WholeRows = false;
  /// If not 0, rows may run side by side with each this many points behind the
  /// one before, as Gauss-Seidel allows.
  int64_t RowLag = 0;

  bool along(int Axis) const { return Axes >> Axis & 1; }
};

Parallelism findParallelism(const ir::Region &R, const Dependences &Found,
                            int Stage);

} // namespace stencilc::analysis

#endif
