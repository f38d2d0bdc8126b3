// Putting generated lines between the user's, without changing the line number
// or the column of any of the user's code.
//
//   x = 1; sweep(); // note   =>   x = 1;
//                                  if (!done) {
//                                  #line 7
//                                         sweep(); // note
//                                  }
//                                  #line 8
#ifndef STENCILC_FRONTEND_REWRITE_SPLICE_H
#define STENCILC_FRONTEND_REWRITE_SPLICE_H

#include "frontend/Frontend.h"

#include <string_view>

namespace stencilc::frontend {

/// `Text` from the offset `Start` on, with the edits and the wrappers applied.
/// Wrappers must nest. Of two round the same text, the earlier is the outer.
std::string splice(std::string_view Text, size_t Start,
                   const std::vector<Edit> &Edits,
                   const std::vector<Wrapper> &Wrappers);

/// The offset of the first line end or code at or after `At`, past any blanks
/// and comments.
size_t skipComments(std::string_view Text, size_t At);

/// The blanks that start the line which holds the offset.
std::string marginAt(std::string_view Text, size_t At);

} // namespace stencilc::frontend

#endif
