// The JSON file that describes a cluster of FPGAs.
#ifndef STENCILC_DRIVER_TOOL_CLUSTERFILE_H
#define STENCILC_DRIVER_TOOL_CLUSTERFILE_H

#include "codegen/verilog/Mapping.h"

namespace stencilc::driver {

/// Keeps the first `Count` devices, or all for 0. Throws a FatalError.
verilog::Cluster readCluster(const std::string &Path, size_t Count);

} // namespace stencilc::driver

#endif
