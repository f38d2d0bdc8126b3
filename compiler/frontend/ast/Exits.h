// Finds the exits of a loop that may depend on the grids' values, such as a
// test of convergence, from the text alone. Where one exists, a sum that is
// rounded differently could change the number of steps.
#ifndef STENCILC_FRONTEND_AST_EXITS_H
#define STENCILC_FRONTEND_AST_EXITS_H

#include "clang/AST/ASTContext.h"

namespace stencilc::frontend {

/// How many of a loop's tests, and of the exits from its body, may depend on
/// something other than induction variables such as the step or the time.
int dataExitsOf(const clang::Stmt &Loop, clang::ASTContext &Context);

/// Whether the statement holds a `goto *p` or an `asm goto`.
bool hasComputedJump(const clang::Stmt &S);

/// A label in the statement that a jump from outside it could reach.
const clang::Stmt *entryInto(const clang::Stmt &S, bool InSwitch);

/// Whether a function that the loop calls may exit, throw or `longjmp`. One
/// whose body cannot be seen is assumed to if it has a floating-point argument.
bool callsMayExit(const clang::Stmt &Loop, clang::ASTContext &Context);

} // namespace stencilc::frontend

#endif
