// What the runtime needs to be quick on grids of a few points.
#ifndef STENCILC_CODEGEN_MODULE_SMALLGRIDS_H
#define STENCILC_CODEGEN_MODULE_SMALLGRIDS_H

#include "kernel/Function.h"
#include "plan/Descriptor.h"

namespace stencilc::codegen {

/// Returns the initialiser of a `stencilc_small_grids`. If the step is short,
/// that has a kernel which holds the whole time loop:
///
///   for (step = first; step < end; ++step) {
///     for (x = lo; x < hi; ++x) f[x] = u[x+1] - u[x];
///     for (x = lo; x < hi; ++x) u[x] += f[x] - f[x-1];
///   }
kernel::Expr defineSmallGrids(kernel::Module &Out, const plan::Plan &P,
                              const plan::Descriptor &D);

} // namespace stencilc::codegen

#endif
