// What the runtime is told about a region's domains and arrays.
#ifndef STENCILC_CODEGEN_MODULE_STORAGE_H
#define STENCILC_CODEGEN_MODULE_STORAGE_H

#include "kernel/Function.h"
#include "plan/Descriptor.h"

namespace stencilc::codegen {

/// Each defines one member of `stencilc_region`, and returns its initialiser.
kernel::Expr defineStages(kernel::Module &Out, const ir::Region &R,
                          const plan::Descriptor &D);
kernel::Expr defineBounds(kernel::Module &Out, const plan::Plan &P);
kernel::Expr defineBuffers(kernel::Module &Out, const ir::Region &R,
                           const plan::Descriptor &D);
kernel::Expr defineLayout(kernel::Module &Out, const ir::Region &R);
kernel::Expr defineAccesses(kernel::Module &Out, const ir::Region &R,
                            const plan::Descriptor &D);

/// The name of an `enum stencilc_type`.
kernel::Expr typeConstant(stencilc_type T);

} // namespace stencilc::codegen

#endif
