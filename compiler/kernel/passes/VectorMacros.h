// The vector macros of <stencilc/generated.h> that more than one pass uses.
#ifndef STENCILC_KERNEL_PASSES_VECTORMACROS_H
#define STENCILC_KERNEL_PASSES_VECTORMACROS_H

#include "kernel/Stmt.h"

namespace stencilc::kernel {

/// The mask, with lanes as wide as the elements of a vector.
inline Expr maskFor(Type Vector, Expr Mask) {
  return convert(Mask, maskOfSize(ir::sizeOf(Vector.Element)));
}

/// A macro that combines a mask with vectors of one type, bit by bit.
inline Expr masked(const char *Macro, Expr Mask, std::vector<Expr> Vectors) {
  const Type T = Vectors[0]->ValueType;
  Mask = maskFor(T, Mask);
  Vectors.insert(Vectors.begin(),
                 {typeName(T), typeName(Mask->ValueType), Mask});
  return intrinsic(Macro, std::move(Vectors), T);
}

/// The mask, from which the C compiler cannot tell which lanes are idle. It
/// would otherwise drop what keeps those lanes from raising flags.
inline Expr hidden(Expr Mask) {
  return intrinsic("STENCILC_HIDE", {Mask}, Mask->ValueType);
}

/// A product that the source does not have under a sum, so that the C compiler
/// must not fuse it with one.
inline Expr unfused(Expr Product) {
  return intrinsic("STENCILC_OPAQUE", {Product}, Product->ValueType);
}

/// The elements, from 1 to `lanes`, from a row's first store to the next
/// aligned vector.
inline Expr toAligned(const For &Row) {
  Expr Store = substitution({{Row.Counter, Row.Begin}})(
      Row.Body[0].as<Point>()->Assignments[0].Target);
  return intrinsic("STENCILC_TO_ALIGNED",
                   {add(Store->Operands[0], Store->Operands[1]), lanes()},
                   Long);
}

} // namespace stencilc::kernel

#endif
