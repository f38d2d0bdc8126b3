// Sets of rows along the decomposed axis.
#ifndef STENCILC_RUNTIME_MPI_ROWS_H
#define STENCILC_RUNTIME_MPI_ROWS_H

#include "core/Boundary.h"
#include "stencilc/distributed.h"

#include <vector>

namespace stencilc::runtime::mpi {

/// Ascending ranges, with a gap between any two.
class RowSet {
public:
  void add(Range New) {
    if (New.empty())
      return;
    std::erase_if(Ranges, [&](Range Old) {
      const bool Adjoins = Old.Lo <= New.Hi && New.Lo <= Old.Hi;
      if (Adjoins)
        New = {std::min(Old.Lo, New.Lo), std::max(Old.Hi, New.Hi)};
      return Adjoins;
    });
    Ranges.insert(std::ranges::lower_bound(Ranges, New.Lo, {}, &Range::Lo),
                  New);
  }

  /// Adds the rows that an index accesses from some points.
  void add(const Index &At, Range Points) {
    for (const AffinePart &Part : partsOf(At, Points))
      add(Part.image());
  }

  auto begin() const { return Ranges.begin(); }
  auto end() const { return Ranges.end(); }
  Range hull() const {
    return Ranges.empty() ? Range{} : Range{Ranges[0].Lo, Ranges.back().Hi};
  }

private:
  std::vector<Range> Ranges;
};

} // namespace stencilc::runtime::mpi

#endif
