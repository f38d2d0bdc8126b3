// The iteration-to-array map: which point of the region's axes each iteration
// of a nest stands for. It is usually the element that the iteration stores to.
//
//   for (i) for (j) v[i][j] = ...     =>   (i, j)
//   for (j) u[n - 1][j] = ...         =>   (n - 1, j)
//   for (k) u[row[k]][col[k]] += ...  =>   a list of points
#ifndef STENCILC_FRONTEND_MODEL_ITERATIONMAP_H
#define STENCILC_FRONTEND_MODEL_ITERATIONMAP_H

#include "frontend/model/RegionContext.h"

namespace stencilc::frontend {

struct IterationMap {
  /// The point that an iteration stands for. Along each axis it is a counter or
  /// its negation, plus an invariant; or else it is the same for the whole
  /// nest.
  Coordinates Position;
  /// The same point with each coordinate within its row. It differs only if
  /// Position is a flat index, which runs along the last axis through many
  /// rows, of the lengths `Rows`.
  Coordinates Point;
  Coordinates Rows;
  /// The counter that runs along each axis, if any does.
  std::array<Expr, ir::MaxAxes> Counter{};
  Expr Item = nullptr; ///< The counter, for a list of points.
  /// If the nest is shifted (see `isShifted`), the grid that places it.
  const BufferShape *Grid = nullptr;
  bool operator==(const IterationMap &) const = default;
};

/// An access to an array element, as the source makes it.
struct Reference {
  Expr Address = nullptr;
  Type Element = Type::F64;
  ir::Location Where;
};

/// The element that a nest stores to, and then the numbers that it reads.
std::vector<Reference> referencesOf(const Nest &Source,
                                    const SymbolTable &Symbols);

/// Splits a flat loop into rows, and turns each read whose subscript
/// is not linear at the edges into a selection among linear reads.
void prepare(Nest &Changed, RegionContext &Context);

/// Whether the nest runs through some array in another direction, or from
/// another place, than through the one that it stores to. The thin array of an
/// absorbing layer is such. It then gets the coordinates of the grid.
bool isShifted(const Nest &Source, RegionContext &Context);

/// Finds the nest's map, and creates the buffer that it stores to if that is
/// new. The loop over a list of points is changed to count from 0.
IterationMap mapIterations(Nest &Placed, RegionContext &Context);

/// Whether the nest's access is to an array that has a written buffer already.
bool hasBuffer(const Reference &Access, const Nest &Source,
               RegionContext &Context);

/// Gives a buffer to each access to one of `Arrays` that has none, if the
/// nest's counters run through it. Its axes are then those of the counters.
void alignArrays(const std::set<Expr> &Arrays, const Nest &Placed,
                 const IterationMap &Map, RegionContext &Context);

/// The map whose point is that element, with a flat index split into
/// coordinates.
IterationMap mapAt(const DelinearisedAccess &Located, RegionContext &Context);

/// A score for how far an access is from the footprint of the sweeps in its
/// buffer: 0 at the boundary, and less is likelier. It chooses among ways to
/// delinearise one address.
double distanceToFootprint(const DelinearisedAccess &Located, const Box &Points,
                           RegionContext &Context);

} // namespace stencilc::frontend

#endif
