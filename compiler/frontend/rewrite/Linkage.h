// Call sites confirm that the program calls the definitions that were inlined.
// Only the linkers can tell: they may wrap a function, take it from another
// object, or let a program replace a shared library's.
#ifndef STENCILC_FRONTEND_REWRITE_LINKAGE_H
#define STENCILC_FRONTEND_REWRITE_LINKAGE_H

#include "frontend/Frontend.h"

namespace stencilc::frontend {

/// The loop runs as written if the program has a `__wrap_` of the symbol.
void requireUnwrapped(const std::string &Symbol, MarkedLoop &Into);

/// The same unless the symbol resolves to the executable or the shared library
/// that holds the loop.
void requireInSameModule(const std::string &Symbol, MarkedLoop &Into);

/// The same unless that module has an object with the mark. Two objects cannot
/// both have a strong definition, so that object's are the module's.
void requireMark(const std::string &Mark, MarkedLoop &Into);

} // namespace stencilc::frontend

#endif
