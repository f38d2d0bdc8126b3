// Boundary conditions, and the indices that apply them.
//
// A program states a boundary condition in one of two ways. Either its loads
// are redirected at the ends of an axis, which an Index says, or they read
// cells beyond the interior, which other stages keep up to date.
#ifndef STENCILC_IR_BOUNDARY_H
#define STENCILC_IR_BOUNDARY_H

#include <array>
#include <cstdint>

namespace stencilc::ir {

constexpr int MaxAxes = 3;

struct Node;
/// Nodes are immutable and interned, so equal expressions are equal pointers
/// and a value used twice is one node. Null stands for "none".
using Expr = const Node *;

/// What a read finds at distance d = 1, 2, ... before the first point u[0] of
/// an axis of n points, and likewise after the last. The order is that of
/// `enum stencilc_wall`.
enum class BoundaryCondition {
  Dirichlet, ///< The cell u[-d], which is constant or set by a BoundaryStore.
  Neumann,   ///< u[d - 1]: no flux half a cell out.
  Mirror,    ///< u[d]: no flux at the first point.
  Periodic,  ///< u[n - d].
};

/// One value for the low end and one for the high end of each axis.
template <typename T> using PerSide = std::array<std::array<T, 2>, MaxAxes>;

/// A time-dependent Dirichlet condition: a store that sets boundary cells,
/// which a sweep reads `Lag` steps later.
struct BoundaryStore {
  int Stage = 0;
  int Store = 0;
  int Lag = 0;
  bool operator==(const BoundaryStore &) const = default;
};

/// Where an access falls along one axis, for the point at counter `x`.
struct Index {
  enum class Form {
    Plain,   ///< x + Offset
    Clamped, ///< x + Offset, moved to the nearest of [Lo, Hi)
    Wrapped, ///< x + Offset, plus or minus one period Hi - Lo, into [Lo, Hi)
    Fixed,   ///< Lo, whatever x is
    /// x + Offset, reflected once about Lo or Hi - 1 into [Lo, Hi), so that
    /// Lo - 1 becomes Lo + 1, and Hi becomes Hi - 2.
    Mirrored,
    /// Likewise about a point half a cell further out, so that Lo - 1 becomes
    /// Lo, and Lo - 2 becomes Lo + 1.
    Symmetric,
  };
  Form Kind = Form::Plain;
  int64_t Offset = 0;
  Expr Lo = nullptr; ///< Invariant, I64.
  Expr Hi = nullptr; ///< Invariant, I64.
  bool operator==(const Index &) const = default;

  /// Whether it is x + Offset within [Lo, Hi), and something else outside.
  bool isRedirected() const {
    return Kind != Form::Plain && Kind != Form::Fixed;
  }
  bool isReflected() const {
    return Kind == Form::Mirrored || Kind == Form::Symmetric;
  }
};

/// "plain", "clamped" and so on.
const char *nameOf(Index::Form Kind);
const char *nameOf(BoundaryCondition Condition);

/// The index x + Offset under a condition on [Lo, Hi). Clamping is a Neumann
/// condition only at distance 1, so that one needs an offset of at most 1.
Index indexUnder(BoundaryCondition Condition, int64_t Offset, Expr Lo, Expr Hi);

/// The coordinate that an index selects, as an I64 of `counter(Axis)`. Kernels
/// and dependences are both derived from this one definition.
Expr coordinateOf(const Index &At, int Axis);
/// Its value, where x + Offset is `X` and the bounds are known.
int64_t coordinateAt(Index::Form Kind, int64_t X, int64_t Lo, int64_t Hi);
/// The cell that a read at `X` finds under a condition on [0, Extent).
int64_t coordinateAt(BoundaryCondition Condition, int64_t X, int64_t Extent);

} // namespace stencilc::ir

#endif
