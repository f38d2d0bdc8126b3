// Gives each instantiation of a template its own copy of the function's body,
// with its own call sites. The compiler instantiates only one of the copies.
//
//   void run() { BODY }   =>   void run() {
//                                if constexpr (!is_float && !is_double) { BODY
//                                } else if constexpr (is_float) { BODY for
//                                float } else { BODY for double }
//                              }
//
// The body as written comes first, so that its lambdas keep the numbers that
// their symbols have in other files.
#ifndef STENCILC_FRONTEND_REWRITE_INSTANTIATIONS_H
#define STENCILC_FRONTEND_REWRITE_INSTANTIATIONS_H

#include "frontend/Frontend.h"

#include <string_view>

namespace stencilc::frontend {

/// Replaces the body of each template that `Loops` share by an edit with its
/// copies. The edits and the wrappers that lie in such a body go into every
/// copy, and out of their lists.
void copyTemplateBodies(std::string_view Text,
                        std::vector<const MarkedLoop *> Loops,
                        std::vector<Edit> &Edits,
                        std::vector<Wrapper> &Wrappers);

} // namespace stencilc::frontend

#endif
