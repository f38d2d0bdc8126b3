// The code that ties a design, as Verilator compiles it, to the runtime.
#ifndef STENCILC_CODEGEN_VERILOG_SIMULATION_H
#define STENCILC_CODEGEN_VERILOG_SIMULATION_H

#include "codegen/verilog/Mapping.h"

namespace stencilc::verilog {

/// C for the kernel unit, which defines the `stencilc_fpga` that is named after
/// the region's symbol and "_fpga".
std::string emitDescriptor(const Mapping &M);

/// C++ that defines the `stencilc_fpga_model` of each of the design's modules,
/// under a name that starts with "stencilc_model_". Verilator's class for a
/// module must be its name after a "V".
std::string emitModels(const Mapping &M);

} // namespace stencilc::verilog

#endif
