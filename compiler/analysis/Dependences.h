// The order that the points of a region must keep, given its real storage:
// flow, anti and output dependences alike.
#ifndef STENCILC_ANALYSIS_DEPENDENCES_H
#define STENCILC_ANALYSIS_DEPENDENCES_H

#include "ir/Region.h"

#include <memory>

namespace stencilc::analysis {

/// Bounds on a distance; unset where there is none.
struct Span {
  std::optional<int64_t> Least, Most;

  bool isZero() const { return Least == 0 && Most == 0; }
  bool mayBeZero() const { return Least <= 0 && (!Most || Most >= 0); }
};

/// From points of one stage to later points that touch the same element.
struct Dependence {
  int From = 0, To = 0;
  bool Anti = false; ///< A load, then a store.
  int64_t LeastSteps = 0;
  std::array<Span, ir::MaxAxes> Distance{};

  /// Between points of one loop nest in one step.
  bool isCarried() const { return From == To && LeastSteps == 0; }
};

/// An axis that wraps round. Distances along it are those on the unrolled
/// ring, which holds for rings of at least `LeastPoints`.
struct Ring {
  ir::Expr Lo = nullptr, Hi = nullptr;
  int64_t LeastPoints = 0;
};

/// The relations themselves, for isl's checks: see Relations.h.
struct Relations;

struct Dependences {
  std::vector<Dependence> All;
  std::array<std::optional<Ring>, ir::MaxAxes> Rings{};
  std::shared_ptr<const Relations> Exact;
};

/// Fails if isl passes its budget of operations.
ir::Result<Dependences> findDependences(const ir::Region &R);

} // namespace stencilc::analysis

#endif
