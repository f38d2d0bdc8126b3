// Checks the contracts of the kernel IR.
#ifndef STENCILC_KERNEL_VERIFIER_H
#define STENCILC_KERNEL_VERIFIER_H

#include "kernel/Function.h"

namespace stencilc::kernel {

/// The first broken contract, if there is one: every variable is bound once and
/// before its use, only what is Mutable is assigned, and types agree. If
/// `IsFinal`, nothing may be left that C cannot express.
std::optional<std::string> verify(const Function &F, bool IsFinal);

} // namespace stencilc::kernel

#endif
