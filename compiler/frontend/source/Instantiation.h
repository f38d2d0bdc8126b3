// What a call site in a template needs to know; see ast/Templates.h.
#ifndef STENCILC_FRONTEND_SOURCE_INSTANTIATION_H
#define STENCILC_FRONTEND_SOURCE_INSTANTIATION_H

#include <set>
#include <string>

namespace stencilc::frontend {

/// One of the functions that a template's text stands for.
struct Instantiation {
  size_t Begin = 0, End = 0;      ///< The offsets of its body.
  unsigned Line = 0, EndLine = 0; ///< The values of `__LINE__` at its braces.
  bool IsShared = false;          ///< The file has others of the same text.
  /// A constant expression that holds in its body, and in none of the others'.
  std::string Test{};
  /// What `Test` needs before the user's text, and after it.
  std::set<std::string> Declarations{}, Definitions{};
};

} // namespace stencilc::frontend

#endif
