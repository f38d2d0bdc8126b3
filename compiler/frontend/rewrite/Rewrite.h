// Assembles the rewritten file: checks of the macros, declarations, and the
// user's text with its call sites. `rewrite` itself is declared in Frontend.h.
#ifndef STENCILC_FRONTEND_REWRITE_REWRITE_H
#define STENCILC_FRONTEND_REWRITE_REWRITE_H

#include "frontend/ast/Parse.h"

namespace stencilc::frontend {

/// Text for the top of the file that fails to compile unless the macros are as
/// they were.
std::string macroChecks(const std::vector<MacroInput> &Inputs, bool IsCxx);

} // namespace stencilc::frontend

#endif
