// The code that ties a design, as Verilator compiles it, to the runtime.
#ifndef STENCILC_CODEGEN_VERILOG_SIMULATION_H
#define STENCILC_CODEGEN_VERILOG_SIMULATION_H

#include "codegen/verilog/Mapping.h"
#include "kernel/Function.h"

namespace stencilc::verilog {

/// The region's `stencilc_fpga`, under the name "fpga", and what that refers
/// to.
kernel::Module lowerCluster(const Mapping &M);

/// C++ that defines the `stencilc_fpga_model` of each of the design's modules,
/// under a name that starts with "stencilc_model_". It expects Verilator's
/// default class names: "V" followed by the module's name.
std::string emitModels(const Mapping &M);

} // namespace stencilc::verilog

#endif
