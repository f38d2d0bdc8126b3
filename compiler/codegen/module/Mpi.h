// What the MPI library is told about a region.
#ifndef STENCILC_CODEGEN_MODULE_MPI_H
#define STENCILC_CODEGEN_MODULE_MPI_H

#include "kernel/Function.h"
#include "plan/Descriptor.h"

namespace stencilc::codegen {

/// Defines the region's `stencilc_mpi`, and returns its address. Null if the
/// region runs on one rank only.
kernel::Expr defineMpi(kernel::Module &Out, const ir::Region &R,
                       const plan::Descriptor &D);

/// If rank 0 may decompose the region over the other ranks, defines the
/// constructor that registers its descriptor, so that they can find it by id.
void defineRegistration(kernel::Module &Out, const plan::Descriptor &D,
                        kernel::Expr Descriptor);

} // namespace stencilc::codegen

#endif
