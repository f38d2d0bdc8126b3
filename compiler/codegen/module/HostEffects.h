// The part of a descriptor that says what replayed host code accesses.
#ifndef STENCILC_CODEGEN_MODULE_HOSTEFFECTS_H
#define STENCILC_CODEGEN_MODULE_HOSTEFFECTS_H

#include "ir/Region.h"
#include "kernel/Function.h"

namespace stencilc::codegen {

/// Appends the functions and tables to the module, and returns the initialiser
/// of the `stencilc_host_effects`. It is null if no host code is replayed.
kernel::Expr defineHostEffects(kernel::Module &Out, const ir::Region &R);

} // namespace stencilc::codegen

#endif
