// From coordinates to addresses.
#ifndef STENCILC_KERNEL_PASSES_FLATTENSTORAGE_H
#define STENCILC_KERNEL_PASSES_FLATTENSTORAGE_H

#include "kernel/Function.h"

namespace stencilc::kernel {

/// Replaces each Element by a load through a pointer to its row. The pointers
/// are named after the array and the row's offset: `m` for minus, `p` for plus.
///
///   u(i - 1, x + 1)   =>   u    = origin + i * stride
///                          u_m1 = u - stride
///                          u_m1[x + 1]
void flattenStorage(Function &F);

} // namespace stencilc::kernel

#endif
