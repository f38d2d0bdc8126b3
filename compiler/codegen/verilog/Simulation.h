// The code that ties a design, as Verilator compiles it, to the runtime.
#ifndef STENCILC_CODEGEN_VERILOG_SIMULATION_H
#define STENCILC_CODEGEN_VERILOG_SIMULATION_H

#include "codegen/verilog/Mapping.h"

namespace stencilc::verilog {

/// C for the kernel file. It defines the region's `stencilc_fpga`, whose name
/// is the region's symbol followed by "_fpga".
std::string emitDescriptor(const Mapping &M);

/// C++ that defines the `stencilc_fpga_model` of each of the design's modules,
/// under a name that starts with "stencilc_model_". It expects Verilator's
/// default class names: "V" followed by the module's name.
std::string emitModels(const Mapping &M);

} // namespace stencilc::verilog

#endif
