// From a plan to the kernel IR of everything that the runtime needs for it.
#ifndef STENCILC_CODEGEN_MODULE_REGION_H
#define STENCILC_CODEGEN_MODULE_REGION_H

#include "kernel/Function.h"
#include "plan/Plan.h"

namespace stencilc::codegen {

/// The region's kernels, its scalar functions, its `stencilc_region` and its
/// entry, before any pass has run. The descriptor's id is 0. If `IsOnFpga`, the
/// descriptor refers to a `stencilc_fpga` named "fpga", which must precede it.
kernel::Module lowerRegion(const plan::Plan &P, bool IsOnFpga);

} // namespace stencilc::codegen

#endif
