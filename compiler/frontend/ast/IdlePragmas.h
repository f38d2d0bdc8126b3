// Pragmas that the user meant for stencilc, and that mark no loop.
#ifndef STENCILC_FRONTEND_AST_IDLEPRAGMAS_H
#define STENCILC_FRONTEND_AST_IDLEPRAGMAS_H

#include "frontend/ast/Directives.h"
#include "frontend/ast/Parse.h"

namespace stencilc::frontend {

/// Notes the unknown pragmas whose names are close to ours, as `Stencil` is.
void watchForMisspeltPragmas(clang::Preprocessor &PP, Directives &Into);

/// Those, and each `#pragma stencil` that is not among the `Claimed`.
std::vector<ir::RejectReason>
misplacedPragmas(const Directives &D, const std::set<const Pragma *> &Claimed);

/// The main file's regions between `#pragma scop` and `#pragma endscop`.
std::vector<Scop> scopsOf(const Directives &D);

} // namespace stencilc::frontend

#endif
