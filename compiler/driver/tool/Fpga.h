// The driver's part in FPGA designs: their files, and the reports on them.
#ifndef STENCILC_DRIVER_TOOL_FPGA_H
#define STENCILC_DRIVER_TOOL_FPGA_H

#include "driver/tool/Pipeline.h"

namespace llvm::json {
class OStream;
} // namespace llvm::json

namespace stencilc::driver {

/// The file of --fpga, or the one that comes with stencilc.
std::string clusterPath(const Settings &Options);

verilog::Request fpgaRequest(const Settings &Options);

/// Where the graph goes that accompanies a design; empty if nowhere.
std::string graphPath(const Settings &Options);

/// Writes what --emit asks for.
void writeDesign(const TranslationUnit &Analyzed, const Settings &Options);

/// Leaves in the folder what stencil-cc gives to Verilator.
void handOverDesign(const TranslationUnit &Analyzed, const std::string &Folder);

/// Remarks on the resources, the partition and the schedule.
void explainDesign(const verilog::Mapping &M, const plan::AssumedRun &Run);

/// The same, as a JSON object.
void reportDesign(llvm::json::OStream &Out, const verilog::Mapping &M,
                  const plan::AssumedRun &Run);

} // namespace stencilc::driver

#endif
