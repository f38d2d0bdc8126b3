// The ways in which the grids' values could end a loop, read from its text.
#ifndef STENCILC_FRONTEND_AST_EXITS_H
#define STENCILC_FRONTEND_AST_EXITS_H

#include "clang/AST/ASTContext.h"

namespace stencilc::frontend {

/// How many of a loop's tests, and of the exits from its body, may depend on
/// something other than its counters and clocks.
int dataExitsOf(const clang::Stmt &Loop, clang::ASTContext &Context);

/// Whether a function that the loop calls may exit, throw or `longjmp`. One
/// that cannot be seen is taken to, if it is given a real.
bool callsMayExit(const clang::Stmt &Loop, clang::ASTContext &Context);

} // namespace stencilc::frontend

#endif
