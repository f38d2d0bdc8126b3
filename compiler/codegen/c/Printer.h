// The one printer of the kernel IR.
#ifndef STENCILC_CODEGEN_C_PRINTER_H
#define STENCILC_CODEGEN_C_PRINTER_H

#include "kernel/Function.h"

namespace stencilc::codegen {

/// C for a module whose functions have been through all the passes. It is valid
/// as C99 and as C++, after <stencilc/generated.h>. `Prefix` starts the names
/// that the module defines.
///
/// Before the last pass the text is only for reading. A point is then shown as
/// `point { ... }`, an element as `u(x0 - 1, x1)`, a value that will get a
/// variable by that variable's name, and what is shared as `%1`.
std::string print(const kernel::Module &Definitions, const std::string &Prefix);

} // namespace stencilc::codegen

#endif
