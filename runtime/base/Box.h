// Boxes of points, and integer division that rounds one way.
#ifndef STENCILC_RUNTIME_BASE_BOX_H
#define STENCILC_RUNTIME_BASE_BOX_H

#include "stencilc/region.h"

#include <algorithm>

namespace stencilc::runtime {

using Int = long long;
constexpr int MaxAxes = STENCILC_MAX_AXES;
/// Beyond any coordinate or step, and safe to add to.
constexpr Int Unbounded = 1LL << 60;

/// The integers from `Lo` up to, but not including, `Hi`.
struct Range {
  Int Lo = 0, Hi = 0;
  bool empty() const { return Lo >= Hi; }
  Int size() const { return std::max(0LL, Hi - Lo); }
  bool holds(Int X) const { return Lo <= X && X < Hi; }
  bool operator==(const Range &) const = default;
};

constexpr Range Everything = {-Unbounded, Unbounded};

inline Range operator&(Range A, Range B) {
  return {std::max(A.Lo, B.Lo), std::min(A.Hi, B.Hi)};
}

inline Range operator+(Range A, Int Shift) {
  return {A.Lo + Shift, A.Hi + Shift};
}

inline Range widened(Range A, Int By) { return {A.Lo - By, A.Hi + By}; }

inline Range hullOf(Range A, Range B) {
  if (A.empty() || B.empty())
    return A.empty() ? B : A;
  return {std::min(A.Lo, B.Lo), std::max(A.Hi, B.Hi)};
}

/// Axes that a region lacks hold [0, 1).
using Box = stencilc_box;

constexpr Box Anywhere = {{-Unbounded, -Unbounded, -Unbounded},
                          {Unbounded, Unbounded, Unbounded}};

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

inline Range rangeOf(const Box &B, int Axis) {
  return {B.lo[Axis], B.hi[Axis]};
}

inline void setRange(Box &B, int Axis, Range To) {
  B.lo[Axis] = To.Lo;
  B.hi[Axis] = To.Hi;
}

inline Box clipped(Box B, int Axis, Range To) {
  clip(B, Axis, To.Lo, To.Hi);
  return B;
}

inline Box shifted(Box B, int Axis, Int By) {
  B.lo[Axis] += By;
  B.hi[Axis] += By;
  return B;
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
