// Guesses which functions a call through a pointer, or a virtual call, may
// reach. A wrong guess costs only speed, since the call site compares the
// pointer with each function's address.
#ifndef STENCILC_FRONTEND_AST_TARGETS_H
#define STENCILC_FRONTEND_AST_TARGETS_H

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"

namespace stencilc::frontend {

/// Visits the user's declarations, with templates as their instantiations.
void forEachUserDecl(const clang::Decl &D,
                     llvm::function_ref<void(const clang::Decl &)> Visit);

/// The functions whose addresses the file's assignments, initialisers and
/// arguments can bring to `Callee`. If there are none, those of the same type
/// whose address is taken, or else those that another file could name.
std::vector<const clang::FunctionDecl *>
targetsOfPointer(const clang::Expr &Callee, clang::ASTContext &Context);

/// The method and those that override it, unless they are pure.
std::vector<const clang::FunctionDecl *>
overridersOf(const clang::CXXMethodDecl &Method, clang::ASTContext &Context);

} // namespace stencilc::frontend

#endif
