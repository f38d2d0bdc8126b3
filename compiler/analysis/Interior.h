// The part of a row where no boundary condition applies.
#ifndef STENCILC_ANALYSIS_INTERIOR_H
#define STENCILC_ANALYSIS_INTERIOR_H

#include "ir/Region.h"

namespace stencilc::analysis {

/// Where the last coordinate is at least each of `Lo` and below each of `Hi`,
/// the stage does what `Simplified` does. That one does not clamp, wrap or
/// mirror along the last axis, and does not test for that axis's ends.
struct Interior {
  ir::Stage Simplified;
  std::vector<ir::Expr> Lo, Hi;
};

Interior findInterior(const ir::Region &R, const ir::Stage &S);

/// Applies `ir::rewrite` to all the expressions of a stage's points, and drops
/// the stores and reduction updates whose condition becomes false.
ir::Stage rewriteStage(ir::Stage S,
                       const std::function<ir::Expr(ir::Expr)> &Change);

} // namespace stencilc::analysis

#endif
