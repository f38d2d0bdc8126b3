// Boxes of points, and integer division that rounds one way.
#ifndef STENCILC_RUNTIME_CORE_BOX_H
#define STENCILC_RUNTIME_CORE_BOX_H

#include "stencilc/region.h"

#include <algorithm>

namespace stencilc::runtime {

using Int = long long;
constexpr int MaxAxes = STENCILC_MAX_AXES;
/// Beyond any coordinate or step, and safe to add to.
constexpr Int Unbounded = 1LL << 60;

/// Axes that a region lacks hold [0, 1).
using Box = stencilc_box;

/// For B > 0.
inline Int floorDiv(Int A, Int B) { return A / B - (A % B < 0); }
inline Int ceilDiv(Int A, Int B) { return -floorDiv(-A, B); }

inline Int extentOf(const Box &B, int Axis) { return B.hi[Axis] - B.lo[Axis]; }

inline bool isEmpty(const Box &B) {
  return B.lo[0] >= B.hi[0] || B.lo[1] >= B.hi[1] || B.lo[2] >= B.hi[2];
}

inline double pointsIn(const Box &B) {
  return isEmpty(B) ? 0
                    : static_cast<double>(extentOf(B, 0)) *
                          static_cast<double>(extentOf(B, 1)) *
                          static_cast<double>(extentOf(B, 2));
}

inline void clip(Box &B, int Axis, Int Lo, Int Hi) {
  B.lo[Axis] = std::max(B.lo[Axis], Lo);
  B.hi[Axis] = std::min(B.hi[Axis], Hi);
}

inline Box hullOf(Box A, const Box &B) {
  if (isEmpty(A) || isEmpty(B))
    return isEmpty(A) ? B : A;
  for (int Axis = 0; Axis < MaxAxes; ++Axis) {
    A.lo[Axis] = std::min(A.lo[Axis], B.lo[Axis]);
    A.hi[Axis] = std::max(A.hi[Axis], B.hi[Axis]);
  }
  return A;
}

/// Part `Part` of `Parts` nearly equal ones along an axis.
inline Box partOf(Box B, int Axis, Int Part, Int Parts) {
  const Int Lo = B.lo[Axis], Extent = extentOf(B, Axis);
  B.lo[Axis] = Lo + Extent * Part / Parts;
  B.hi[Axis] = Lo + Extent * (Part + 1) / Parts;
  return B;
}

} // namespace stencilc::runtime

#endif
