// The instantiations of templates. They share one text, but each has its own
// AST, and so its own regions and call sites. A constant expression in the
// template's parameters tells the compiler which call sites to use.
#ifndef STENCILC_FRONTEND_AST_TEMPLATES_H
#define STENCILC_FRONTEND_AST_TEMPLATES_H

#include "frontend/ast/Directives.h"

#include "clang/AST/ASTContext.h"

namespace clang {
class LambdaExpr;
} // namespace clang

namespace stencilc::frontend {

/// Visits each function of the user's that has a body: a template, and then its
/// instantiations. Lambdas are not visited.
void forEachDefinition(
    const clang::ASTContext &Context,
    llvm::function_ref<void(const clang::FunctionDecl &)> Visit);

/// A lambda's call operator, and then its instantiations if it is generic.
std::vector<const clang::FunctionDecl *>
callOperatorsOf(const clang::LambdaExpr &Lambda);

/// Whether this file's object defines it for other files: it is an ordinary
/// function with external linkage, or an explicit instantiation.
bool isExported(const clang::FunctionDecl &F);

/// Whether it is an instantiation, or is defined in one.
bool isInstantiated(const clang::FunctionDecl &F);

/// How to give such a function call sites of its own, or else why it cannot
/// have any.
std::variant<Instantiation, std::string>
instantiationOf(const clang::FunctionDecl &F, const Directives &Preprocessed);

} // namespace stencilc::frontend

#endif
