// Other spellings of a linear step, restated as one sweep between walls.
//
// A restated region leaves the levels as the source does, in exact arithmetic.
// Only the search for a linear form sees it. Its scratch arrays may differ,
// since the step that is always computed after a jump fills them again.
#ifndef STENCILC_ANALYSIS_RESTATED_H
#define STENCILC_ANALYSIS_RESTATED_H

#include "analysis/LinearForm.h"

namespace stencilc::analysis {

struct Restated {
  ir::Region Region;
  /// Invariant tests, without which it does not stand for the source.
  std::vector<ir::Expr> Requires{};
  /// For each stage: where its clamped loads reflect about the last cell.
  std::vector<PerWall<bool>> Mirrors{};
};

/// Whether the stage has one store, to its own point, at every point of a box.
bool storesItsPoint(const ir::Stage &S);
bool loadsFrom(const std::vector<ir::Expr> &Roots, int Buffer);

/// Takes a copy whose size is unrelated to the sweep's, such as that of a
/// `std::vector`, to end as far beyond the sweep as it starts before it.
void assumeWholeCopies(Restated &Step);
/// Keeps the last of a stage's stores, if all go to one element.
void dropPartialSums(Restated &Step);
/// Computes fluxes, which a sweep stores for the next one, where they are used.
void inlineFluxes(Restated &Step);
/// Makes a later update of part of a sweep's result, such as a point source or
/// a pinned cell, a choice within the sweep.
void absorbPatches(Restated &Step);
/// Finds the wall rules behind edges that have updates of their own, in other
/// stages or under tests of the counters. It renumbers stages, so it goes last.
void straightenEdges(Restated &Step);

} // namespace stencilc::analysis

#endif
