// Most builds name no processor, so on x86-64 their vectors have 16 bytes. Such
// a build gets a second copy of its kernels, for wider vectors. An entry takes
// that copy only on a processor that can run it: see <stencilc/generated.h>.
#ifndef STENCILC_DRIVER_CC_WIDEKERNELS_H
#define STENCILC_DRIVER_CC_WIDEKERNELS_H

#include "driver/Compiler.h"

#include <optional>

namespace stencilc::driver::cc {

/// The further flags for compiling each copy.
struct KernelCopies {
  Words Portable, Wide;
};

/// Nothing if one copy will do. `Kernels` is the text of the kernel file.
std::optional<KernelCopies> widenKernels(const Flags &Given,
                                         const CompilerInfo &Info,
                                         std::string_view Kernels);

} // namespace stencilc::driver::cc

#endif
