// The C for constants.
#ifndef STENCILC_CODEGEN_C_LITERALS_H
#define STENCILC_CODEGEN_C_LITERALS_H

#include "codegen/c/Layout.h"
#include "kernel/Expr.h"

namespace stencilc::codegen {

/// An Integer or a Real, exactly. It may start with a sign or a cast. If
/// `IsConverted`, C will convert it to its type, so it needs no suffix for
/// that.
std::string numberLiteral(kernel::Expr Number, bool IsConverted);

/// A string literal with the bytes of `Text`, in pieces that fit on a line.
Phrase stringLiteral(const std::string &Text);

} // namespace stencilc::codegen

#endif
