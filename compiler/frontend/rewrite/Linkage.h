// Run-time checks that the program really calls the definitions that were
// inlined. Only the linkers decide that: they may wrap a function, take it from
// another object, or let a program replace a shared library's. Each function
// here adds one test to the loop's call sites.
#ifndef STENCILC_FRONTEND_REWRITE_LINKAGE_H
#define STENCILC_FRONTEND_REWRITE_LINKAGE_H

#include "frontend/Frontend.h"

namespace stencilc::frontend {

/// The loop runs as written if the program has a `__wrap_` of the symbol.
void requireUnwrapped(const std::string &Symbol, MarkedLoop &Into);

/// The loop runs as written unless the symbol resolves to the executable or the
/// shared library that holds the loop.
void requireInSameModule(const std::string &Symbol, MarkedLoop &Into);

/// The function's address as a `char *`, for a call site to compare a pointer
/// with. If the program lacks the function, no pointer equals it, not even
/// null.
std::string codeAddress(const std::string &Symbol, MarkedLoop &Into);

} // namespace stencilc::frontend

#endif
