// The SystemVerilog of a design.
#ifndef STENCILC_CODEGEN_VERILOG_MODULES_H
#define STENCILC_CODEGEN_VERILOG_MODULES_H

#include "codegen/verilog/Mapping.h"

namespace stencilc::verilog {

/// One module for each stage's data path, and one for each kind of device. They
/// use the modules in share/stencilc/fpga.
std::string emitModules(const Mapping &M);

/// The data path of a stage, as a module named `Name`.
std::string emitDataPath(const Mapping &M, size_t Stage,
                         const std::string &Name);

/// The ports of the device with this Par.
std::vector<fpga::Stream> streamsOf(const Mapping &M, int Par);

/// Replaces the characters that cannot appear in a one-line comment or a label.
std::string printable(std::string Text);

/// A weight as the source has it, on one line.
std::string describeWeight(const Mapping &M, size_t Number);

/// The type of a signal of that width, such as "logic [31:0]".
std::string logicOf(int64_t Bits);

} // namespace stencilc::verilog

#endif
