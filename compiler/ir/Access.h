// The element of an array that a point reads or writes.
#ifndef STENCILC_IR_ACCESS_H
#define STENCILC_IR_ACCESS_H

#include "ir/Boundary.h"

namespace stencilc::ir {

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
