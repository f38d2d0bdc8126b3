// What the head of a loop tells by itself, for an outline.
#ifndef STENCILC_FRONTEND_AST_LOOPHEADS_H
#define STENCILC_FRONTEND_AST_LOOPHEADS_H

#include "frontend/suggest/Outline.h"

#include "clang/AST/ASTContext.h"

namespace stencilc::frontend {

/// Goes by the words in the condition, such as `nSteps` or `max_iter`.
outline::Hint hintOf(const clang::Stmt &Loop, const clang::ASTContext &Context);

/// About how often a `for` loop between two constants runs.
std::optional<int64_t> constantTripsOf(const clang::Stmt &Loop,
                                       const clang::ASTContext &Context);

/// The variables that `Code` increments or decrements anywhere.
void findCounters(const clang::Stmt *Code,
                  std::set<const clang::ValueDecl *> &Into);

std::optional<int64_t> foldedValueOf(const clang::Expr *Value,
                                     const clang::ASTContext &Context);
/// The variable, if the expression is just its name.
const clang::ValueDecl *variableNamedBy(const clang::Expr *Value);

} // namespace stencilc::frontend

#endif
