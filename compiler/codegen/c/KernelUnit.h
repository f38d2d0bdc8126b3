// The C unit that holds the kernels of a source file's regions.
#ifndef STENCILC_CODEGEN_C_KERNELUNIT_H
#define STENCILC_CODEGEN_C_KERNELUNIT_H

#include "plan/Plan.h"

namespace stencilc::codegen {

/// Defines each region's entry. The text includes only <stencilc/...> headers,
/// and is valid as C99 and as C++, alone or after the user's text. It runs on
/// several threads if it is compiled with OpenMP. `Clusters`, unless empty,
/// defines each region's `stencilc_fpga`.
std::string emitKernelUnit(const std::vector<plan::Plan> &Plans,
                           const std::string &Clusters = "");

/// Whether the plan's kernels call the spectral library.
bool usesSpectral(const plan::Plan &P);

} // namespace stencilc::codegen

#endif
