// The macros that a region depends on. The generated file is compiled later,
// perhaps with another `-DN=...`, so it checks that these macros are still as
// Clang saw them.
#ifndef STENCILC_FRONTEND_AST_MACROS_H
#define STENCILC_FRONTEND_AST_MACROS_H

#include "frontend/ast/Directives.h"

namespace stencilc::frontend {

/// The names of the macros that the user's files and flags leave defined.
std::vector<std::string> userMacros(const Directives &D);
/// The macros that describe the target's types and the floating-point flags.
std::vector<MacroInput> targetInputs(const Directives &D, bool UsesPlainChar);
/// The macros by which a `-D`, an edit or another compiler could change the
/// text in `Ranges`.
std::vector<MacroInput> inputsOf(const Directives &D,
                                 std::vector<clang::SourceRange> Ranges);

} // namespace stencilc::frontend

#endif
