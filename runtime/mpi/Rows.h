// Sets of rows along the axis that is divided among the ranks.
#ifndef STENCILC_RUNTIME_MPI_ROWS_H
#define STENCILC_RUNTIME_MPI_ROWS_H

#include "core/Box.h"
#include "stencilc/spread.h"

#include <vector>

namespace stencilc::runtime::mpi {

/// [Lo, Hi).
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

inline Range rangeOf(const Box &B, int Axis) {
  return {B.lo[Axis], B.hi[Axis]};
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

/// Ascending ranges that do not touch.
class RowSet {
public:
  void add(Range New) {
    if (New.empty())
      return;
    std::erase_if(Ranges, [&](Range Old) {
      const bool Touches = Old.Lo <= New.Hi && New.Lo <= Old.Hi;
      if (Touches)
        New = {std::min(Old.Lo, New.Lo), std::max(Old.Hi, New.Hi)};
      return Touches;
    });
    Ranges.insert(std::ranges::lower_bound(Ranges, New.Lo, {}, &Range::Lo),
                  New);
  }

  /// Adds the rows that an index reaches from some points.
  void add(const stencilc_index &At, Range Points) {
    if (Points.empty())
      return;
    const Range Moved = Points + At.offset, Inside = {At.lo, At.hi};
    if (At.form == STENCILC_PLAIN)
      add(Moved);
    else if (At.form == STENCILC_FIXED)
      add({At.lo, At.lo + 1});
    else if (At.form == STENCILC_CLAMPED)
      add({std::max(At.lo, std::min(Moved.Lo, At.hi - 1)),
           std::min(At.hi, std::max(Moved.Hi, At.lo + 1))});
    else
      for (const Int Turn : {-1, 0, 1})
        add((Moved + Turn * Inside.size()) & Inside);
  }

  auto begin() const { return Ranges.begin(); }
  auto end() const { return Ranges.end(); }
  Range hull() const {
    return Ranges.empty() ? Range{} : Range{Ranges[0].Lo, Ranges.back().Hi};
  }

private:
  std::vector<Range> Ranges;
};

/// The values of element minus point, for an index at some points. A wrapped
/// index counts as on the unrolled ring.
inline Range displacementOf(const stencilc_index &At, Range Points) {
  if (At.form == STENCILC_PLAIN || At.form == STENCILC_WRAPPED)
    return {At.offset, At.offset + 1};
  auto From = [&](Int X) {
    return At.form == STENCILC_FIXED
               ? At.lo - X
               : std::max(At.lo, std::min(X + At.offset, At.hi - 1)) - X;
  };
  return {From(Points.Hi - 1), From(Points.Lo) + 1};
}

} // namespace stencilc::runtime::mpi

#endif
