#include "driver/cc/WideKernels.h"

#include <cstdlib>

namespace stencilc::driver::cc {

/// A reproducible build must not depend on the machine that makes it.
static bool buildsForAvx512() {
#ifdef __x86_64__
  return !std::getenv("SOURCE_DATE_EPOCH") &&
         __builtin_cpu_supports("avx512bw") &&
         __builtin_cpu_supports("avx512dq") &&
         __builtin_cpu_supports("avx512vl");
#else
  return false;
#endif
}

std::optional<KernelCopies> widenKernels(const Flags &Given,
                                         const CompilerInfo &Info,
                                         std::string_view Kernels) {
  // Ranks and devices find a region by its id, so there must be only one.
  const bool IsRemote =
      Kernels.find("<stencilc/distributed.h>") != std::string_view::npos ||
      Kernels.find("<stencilc/fpga.h>") != std::string_view::npos;
  if (IsRemote || !Info.Macros.contains("__x86_64__") ||
      !lastOf(Given,
              "-march=* -mavx* -mfma* -mxop -mno-avx* -mno-sse* -mno-evex512")
           .empty() ||
      Info.Macros.contains("__AVX__"))
    return std::nullopt;
  // The copies must round alike, so no product is fused with a sum. GCC 12.2
  // would still fuse those of neighbouring statements in vectors.
  Words Wide = {"-DSTENCILC_IS_WIDE_COPY", "-ffp-contract=off",
                "-fno-tree-slp-vectorize", "-mavx2"};
  if (!buildsForAvx512())
    return KernelCopies{{"-DSTENCILC_WIDE_COPY_BYTES=32"}, Wide};
  return KernelCopies{{"-DSTENCILC_WIDE_COPY_BYTES=64"},
                      Wide + Words{"-mavx512bw", "-mavx512dq", "-mavx512vl"}};
}

} // namespace stencilc::driver::cc
