// The outputs that stencilc writes both for one source and for a whole program.
#ifndef STENCILC_DRIVER_TOOL_OUTPUTS_H
#define STENCILC_DRIVER_TOOL_OUTPUTS_H

#include "driver/tool/Pipeline.h"

namespace stencilc::driver {

/// Leaves the rewritten text and its kernels for stencil-cc; see Handover.h.
void handOver(const TranslationUnit &Analyzed, const Settings &Options,
              const std::string &Folder);

/// Draws the tiles of --plot.
void writePlot(const std::vector<TranslationUnit> &Units,
               const std::string &Path);

} // namespace stencilc::driver

#endif
