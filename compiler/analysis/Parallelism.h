// How freely the points of one stage may be ordered within a step.
#ifndef STENCILC_ANALYSIS_PARALLELISM_H
#define STENCILC_ANALYSIS_PARALLELISM_H

#include "analysis/Dependences.h"

namespace stencilc::analysis {

struct Parallelism {
  /// Bit a is set if points that differ along axis a are independent.
  int Axes = 0;
  /// All the loads of a row may happen before any of its stores.
  bool WholeRows = false;
  /// If not 0, rows may run side by side with each this many points behind the
  /// one before, as Gauss-Seidel allows.
  int64_t RowLag = 0;

  bool along(int Axis) const { return Axes >> Axis & 1; }
};

/// For each stage, from the dependences that its own loops carry.
std::vector<Parallelism> findParallelism(const ir::Region &R,
                                         const Dependences &Deps);

std::string print(const ir::Region &R, const std::vector<Parallelism> &Stages);

} // namespace stencilc::analysis

#endif
