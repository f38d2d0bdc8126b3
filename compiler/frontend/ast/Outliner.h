// Makes a source's outline (suggest/Outline.h) from Clang's AST.
#ifndef STENCILC_FRONTEND_AST_OUTLINER_H
#define STENCILC_FRONTEND_AST_OUTLINER_H

#include "frontend/ast/Directives.h"
#include "frontend/suggest/Outline.h"

#include "clang/AST/ASTContext.h"

namespace stencilc::frontend {

/// Adds the user's functions, but for those of headers that are not used.
void outlineFunctions(clang::ASTContext &Context,
                      const Directives &Preprocessed, outline::File &Into);

} // namespace stencilc::frontend

#endif
