// The boundary rules of an index: which element a point accesses along an axis.
#ifndef STENCILC_RUNTIME_CORE_BOUNDARY_H
#define STENCILC_RUNTIME_CORE_BOUNDARY_H

#include "base/Box.h"

#include <array>

namespace stencilc::runtime {

/// A `stencilc_index` whose bounds are known. It has no padding, so that it can
/// be compared and sent as bytes.
struct Index {
  Int Rule = STENCILC_PLAIN;
  Int Offset = 0;
  Range Bounds{};
};

/// Maps each of `Points` to the element Slope * x + Shift.
struct AffinePart {
  Range Points{};
  Int Slope = 1, Shift = 0;

  Int at(Int X) const { return Slope * X + Shift; }
  Range image() const;
};

/// Every rule is affine on each of three parts of the points, any of which may
/// be empty: those that index below the bounds, within them, and above them.
std::array<AffinePart, 3> partsOf(const Index &At, Range Points);

/// The hull of the elements that some points access.
Range imageOf(const Index &At, Range Points);

/// The hull of element minus point. A periodic index counts as on the unrolled
/// axis.
Range displacementOf(const Index &At, Range Points);

} // namespace stencilc::runtime

#endif
