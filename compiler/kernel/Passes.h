// The passes on the kernel IR. Passes.cpp lists them in order.
#ifndef STENCILC_KERNEL_PASSES_H
#define STENCILC_KERNEL_PASSES_H

#include "kernel/Function.h"

#include <span>

namespace stencilc::kernel {

struct Pass {
  const char *Name; ///< For --dump-ir-after.
  void (*Run)(Function &);
};

/// After the last, a function has only what the C printer can express.
std::span<const Pass> passes();

} // namespace stencilc::kernel

#endif
