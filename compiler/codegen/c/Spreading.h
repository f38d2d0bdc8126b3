// What the MPI library needs to know of a region: its `stencilc_spreading`.
#ifndef STENCILC_CODEGEN_C_SPREADING_H
#define STENCILC_CODEGEN_C_SPREADING_H

#include "codegen/c/Writer.h"
#include "plan/Plan.h"

namespace stencilc::codegen {

/// Whether the region may run on several ranks.
bool usesMpi(const plan::Plan &P);

/// The region that kernels are written from. Another rank cannot follow this
/// one's pointers, so they find even a lone scalar through the block's arrays.
ir::Region regionForKernels(const plan::Plan &P);

/// Returns the value of the descriptor's `spreading`.
std::string emitSpreading(Writer &Out, const plan::Plan &P);

/// Lets the ranks that serve rank 0 find the descriptor of this name.
void emitRegistration(Writer &Out, const plan::Plan &P,
                      const std::string &Descriptor);

} // namespace stencilc::codegen

#endif
