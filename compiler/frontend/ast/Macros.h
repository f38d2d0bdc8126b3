// The macros that a region depends on, which the user's compiler must see as
// Clang did.
#ifndef STENCILC_FRONTEND_AST_MACROS_H
#define STENCILC_FRONTEND_AST_MACROS_H

#include "frontend/ast/Directives.h"

namespace stencilc::frontend {

std::vector<std::string> userMacros(const Directives &D);
/// Those that tell the target's types and the flags for floating point.
std::vector<MacroInput> targetInputs(const Directives &D, bool UsesPlainChar);
/// The macros by which a `-D`, an edit or another compiler could change the
/// text in `Ranges`.
std::vector<MacroInput> inputsOf(const Directives &D,
                                 std::vector<clang::SourceRange> Ranges);

} // namespace stencilc::frontend

#endif
