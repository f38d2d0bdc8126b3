// The addresses of elements, as expressions.
#ifndef STENCILC_CODEGEN_C_ADDRESS_H
#define STENCILC_CODEGEN_C_ADDRESS_H

#include "ir/Region.h"

namespace stencilc::codegen {

/// An element lies at `((T *)Row)[Column]`, or at `Row` if Column is null.
/// Only a buffer that is contiguous along the last axis has a Column.
struct Address {
  ir::Expr Row = nullptr;
  ir::Expr Column = nullptr;
};

Address addressOf(const ir::Region &R, const ir::Access &Element);

} // namespace stencilc::codegen

#endif
