// Index-set splitting: what a stage does in the interior of a box, or on one of
// its faces, edges or corners.
#ifndef STENCILC_ANALYSIS_SPLITBOX_H
#define STENCILC_ANALYSIS_SPLITBOX_H

#include "ir/Region.h"

namespace stencilc::analysis {

/// Along each axis: -1 for the first layer, 1 for the last, 0 for all between.
/// All zeros is the interior.
using BoxPart = std::array<int, ir::MaxAxes>;
using Domain = std::array<ir::Range, ir::MaxAxes>;

constexpr int64_t LeastSplitExtent = 6;

class SplitBox {
public:
  SplitBox(const ir::Region &R, const Domain &Whole) : R(R), Whole(Whole) {}

  /// What every answer assumes: the box has at least `LeastSplitExtent` points
  /// on each axis, and its coordinates fit in 32 bits.
  ir::Expr assumption() const;

  /// The interior comes first.
  std::vector<BoxPart> all() const;
  Domain domainOf(const BoxPart &Where) const;
  /// The stage's domain must be a union of parts.
  bool covers(const ir::Stage &S, const BoxPart &Where) const;

  /// `E` with those tests folded that have one outcome throughout the part.
  ir::Expr decide(ir::Expr E, const BoxPart &Where) const;
  /// `E` with each load of a written buffer at a plain offset from the point,
  /// or wrapped if it reaches the opposite face. Null if some load is neither.
  ir::Expr withOffsets(ir::Expr E, const BoxPart &Where) const;

private:
  std::optional<int> signAt(ir::Expr Left, ir::Expr Right, int Axis,
                            ir::Expr X) const;
  std::optional<int64_t> outcome(ir::Op Kind, ir::Expr Left, ir::Expr Right,
                                 const BoxPart &Where) const;
  std::optional<ir::Index> offsetOf(const ir::Index &At, int Axis,
                                    const BoxPart &Where) const;

  const ir::Region &R;
  Domain Whole;
};

} // namespace stencilc::analysis

#endif
