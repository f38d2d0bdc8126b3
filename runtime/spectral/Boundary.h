// Dirichlet boundary values: where they lie, what they are in each step, and
// the source terms that they amount to in the layer of points next to them.
#ifndef STENCILC_SPECTRAL_BOUNDARY_H
#define STENCILC_SPECTRAL_BOUNDARY_H

#include "spectral/Method.h"

namespace stencilc::spectral {

/// Calls `Body` on each point from which `Offset` leads out of the interior. A
/// point may come more than once.
void forEachOutside(const Problem &P, const Point &Offset,
                    const std::function<void(const Point &)> &Body);

/// Calls `Body` on each Dirichlet cell that some tap reads. A cell may come
/// more than once.
void forEachDirichletCell(const Problem &P,
                          const std::function<void(const Point &)> &Body);

/// A flag for each axis and each of its two ends.
using SideSet = std::array<std::array<bool, 2>, Rank>;

/// Supplies the Dirichlet values that each step of a job with forcing reads,
/// from the job's arrays and from the problem's callback.
class DirichletValues {
public:
  DirichletValues(const Problem &P, const Job &Work);
  /// The values for one step. The view is valid until the next call.
  const Field &at(int64_t Step);
  /// The sides of the grid that have a time-dependent value.
  const SideSet &changingSides() const { return ChangingSides; }
  /// The addresses at which `at` stores the time-dependent values.
  const std::vector<const double *> &changingCells() const { return Changing; }

private:
  /// A cell that the callback leaves alone, and on which the arrays differ.
  struct Alternating {
    double *Cell;
    std::array<double, MostPhases> Values;
  };
  const Problem &P;
  const Job &Work;
  Grid Scratch;
  Field View;
  stencilc_field Exported{};
  std::vector<Alternating> Differing;
  std::vector<const double *> Changing;
  SideSet ChangingSides{};
};

/// What the Dirichlet values on one side add to the layer of points next to
/// them, for a stencil of radius 1. In `Values`, the axis normal to that side
/// indexes steps instead of points.
struct BoundaryTerm {
  int Axis, Side;
  Grid Values;
  double Largest = 0;
};

/// Returns a term of zeros, with room for `Steps` steps, for each Dirichlet
/// side that the stencil reads and whose flag equals `TimeDependent`.
std::vector<BoundaryTerm> makeBoundaryTerms(const Problem &P, int64_t Steps,
                                            const SideSet &ChangingSides,
                                            bool TimeDependent);

/// Adds one step's weighted Dirichlet values to the layer `Slot` of a term, and
/// widens `Seen` to include them. A cell on an edge or a corner of the grid
/// counts for the first axis on which it lies outside.
void addBoundaryValues(const Problem &P, const Field &Values,
                       const BoundaryTerm &To, int64_t Slot, Range &Seen);

/// The terms of the sides that are not in `ChangingSides`, with one layer for
/// each phase of the job.
std::vector<BoundaryTerm> constantBoundaryTerms(const Problem &P,
                                                const Job &Work,
                                                const SideSet &ChangingSides,
                                                Range &Seen);

} // namespace stencilc::spectral

#endif
