// The element of an array that a point reads or writes.
#ifndef STENCILC_IR_ACCESS_H
#define STENCILC_IR_ACCESS_H

#include <array>
#include <cstdint>

namespace stencilc::ir {

constexpr int MaxAxes = 3;

struct Node;
/// Nodes are immutable and interned, so equal expressions are equal pointers
/// and a value used twice is one node. Null stands for "none".
using Expr = const Node *;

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
  };
  Form Kind = Form::Plain;
  int64_t Offset = 0;
  Expr Lo = nullptr; ///< Invariant, I64.
  Expr Hi = nullptr; ///< Invariant, I64.
  bool operator==(const Index &) const = default;
};

/// The coordinate that an index selects, as an I64 of `counter(Axis)`. Kernels
/// and dependences are both derived from this one definition.
Expr coordinateOf(const Index &At, int Axis);

/// An element of a buffer. Axes that the buffer lacks keep a default Index.
struct Access {
  int Buffer = 0;
  std::array<Index, MaxAxes> At{};
  /// In a buffer that is indexed by time, the level is Step + StepOffset.
  int64_t StepOffset = 0;
  bool operator==(const Access &) const = default;
};

} // namespace stencilc::ir

#endif
