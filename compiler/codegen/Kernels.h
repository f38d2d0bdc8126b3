// From plans to the C that follows the user's text.
#ifndef STENCILC_CODEGEN_KERNELS_H
#define STENCILC_CODEGEN_KERNELS_H

#include "codegen/verilog/Mapping.h"
#include "ir/PassDumps.h"
#include "kernel/Function.h"
#include "plan/Plan.h"

namespace stencilc::codegen {

/// All that one region adds to the generated file, after the last pass.
struct CompiledRegion {
  kernel::Module Definitions;
  std::set<std::string> Headers; ///< That it needs besides generated.h.
  size_t Bytes = 0;              ///< About the length of its C.
};

/// Lowers a plan to the kernel IR, and runs the passes with the verifier after
/// each. `Fpga` is the region's design, or null. It fails if the code grows
/// without bound, or through a fault of ours.
std::variant<CompiledRegion, ir::RejectReason>
compileRegion(const plan::Plan &P, const verilog::Mapping *Fpga,
              const ir::PassDumps &Dumps);

/// Sets the name by which the log knows the region's source file.
void setFileName(CompiledRegion &Region, const std::string &Name);

/// The names that `compileRegion` dumps its results under, in order.
std::vector<std::string> passNames();

/// The refusal of a region whose kernels would be too long to compile.
ir::RejectReason overlongKernels(const ir::Region &R);

/// The C of a source file's regions. It includes only <stencilc/...> headers,
/// and is valid as C99 and as C++, alone or after the user's text. It runs on
/// several threads if it is compiled with OpenMP.
std::string printKernels(const std::vector<const CompiledRegion *> &Regions);

} // namespace stencilc::codegen

#endif
