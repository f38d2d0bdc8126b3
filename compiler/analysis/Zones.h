// What a stage does on one face, edge or corner of a box, or in its middle.
#ifndef STENCILC_ANALYSIS_ZONES_H
#define STENCILC_ANALYSIS_ZONES_H

#include "ir/Region.h"

namespace stencilc::analysis {

/// Along each axis: -1 for the first layer, 1 for the last, 0 for all between.
using Zone = std::array<int, ir::MaxAxes>;
using Domain = std::array<ir::Range, ir::MaxAxes>;

constexpr int64_t LeastZonedExtent = 6;

class Zones {
public:
  Zones(const ir::Region &R, const Domain &Whole) : R(R), Whole(Whole) {}

  /// What every answer rests on: the box has at least `LeastZonedExtent` points
  /// on each axis, and its coordinates fit in 32 bits.
  ir::Expr assumption() const;

  /// The middle comes first.
  std::vector<Zone> all() const;
  Domain domainOf(const Zone &Where) const;
  /// For a stage whose bounds are those of zones.
  bool covers(const ir::Stage &S, const Zone &Where) const;

  /// `E` with the tests decided that have one outcome throughout the zone.
  ir::Expr decide(ir::Expr E, const Zone &Where) const;
  /// `E` with each load of a written buffer at a plain offset from the point,
  /// or wrapped if it reaches round the box. Null if one is neither.
  ir::Expr withOffsets(ir::Expr E, const Zone &Where) const;

private:
  std::optional<int> signAt(ir::Expr Left, ir::Expr Right, int Axis,
                            ir::Expr X) const;
  std::optional<int64_t> outcome(ir::Op Kind, ir::Expr Left, ir::Expr Right,
                                 const Zone &Where) const;
  std::optional<ir::Index> offsetOf(const ir::Index &At, int Axis,
                                    const Zone &Where) const;

  const ir::Region &R;
  Domain Whole;
};

} // namespace stencilc::analysis

#endif
