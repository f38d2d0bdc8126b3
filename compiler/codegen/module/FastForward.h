// What the spectral library is told about a region whose steps it may skip.
#ifndef STENCILC_CODEGEN_MODULE_FASTFORWARD_H
#define STENCILC_CODEGEN_MODULE_FASTFORWARD_H

#include "analysis/LinearForm.h"
#include "kernel/Function.h"

namespace stencilc::codegen {

/// Defines the region's `stencilc_fast_forwarder` and returns its name. It
/// needs <stencilc/spectral.h>. If `Relaxed`, the result need only be accurate
/// relative to the largest value.
kernel::Expr defineFastForwarder(kernel::Module &Out, const ir::Region &R,
                                 const analysis::LinearForm &Form,
                                 bool Relaxed);

} // namespace stencilc::codegen

#endif
