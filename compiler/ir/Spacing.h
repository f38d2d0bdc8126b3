// How far apart the elements of a row lie.
#ifndef STENCILC_IR_SPACING_H
#define STENCILC_IR_SPACING_H

#include "ir/Region.h"

namespace stencilc::ir {

/// The stride along the last axis in elements: 1 for a plain array, and more
/// for a member of an array of structs. It is 0 unless that is a small
/// constant.
inline int64_t spacingOf(const Region &R, const Buffer &B) {
  constexpr int64_t Widest = 1024;
  const int64_t Bytes = constantOf(B.Stride[R.Axes - 1]).value_or(0);
  const int Size = sizeOf(B.Element);
  return B.TableAxes < R.Axes && Bytes > 0 && Bytes <= Widest &&
                 Bytes % Size == 0
             ? Bytes / Size
             : 0;
}

} // namespace stencilc::ir

#endif
