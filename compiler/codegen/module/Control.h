// The functions that evaluate a region's guards and its time loop's scalars.
#ifndef STENCILC_CODEGEN_MODULE_CONTROL_H
#define STENCILC_CODEGEN_MODULE_CONTROL_H

#include "kernel/Function.h"
#include "plan/Descriptor.h"

namespace stencilc::codegen {

/// Each defines the functions and tables of one member of `stencilc_region`,
/// and returns that member's initialiser, or null if it is all zero.
kernel::Expr defineGuards(kernel::Module &Out, const ir::Region &R,
                          const plan::Descriptor &D);
kernel::Expr defineControl(kernel::Module &Out, const ir::Region &R,
                           ir::Expr InOrder, const plan::Descriptor &D);
kernel::Expr defineConvergence(kernel::Module &Out, const ir::Region &R,
                               const plan::Descriptor &D);

} // namespace stencilc::codegen

#endif
