// What the passes that lead to the linear form work on.
#ifndef STENCILC_PASSES_CANONICALREGION_H
#define STENCILC_PASSES_CANONICALREGION_H

#include "ir/Region.h"

namespace stencilc::passes {

/// A region that is rewritten towards one sweep between boundary conditions.
///
/// In exact arithmetic it leaves the time levels as the source does, but it may
/// leave other values in scratch arrays, and lack reduction updates. No kernel
/// is made from it: the steps that are always computed after a fast-forward use
/// the source's stages, and so fill the scratch arrays again.
struct CanonicalRegion {
  ir::Region Region;
  /// Invariant conditions, without which it does not stand for the source. They
  /// are checked at run time.
  std::vector<ir::Expr> Assumptions{};
};

} // namespace stencilc::passes

#endif
