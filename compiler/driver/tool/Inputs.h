// Which files to parse, and with what flags.
#ifndef STENCILC_DRIVER_TOOL_INPUTS_H
#define STENCILC_DRIVER_TOOL_INPUTS_H

#include "driver/Settings.h"
#include "frontend/Frontend.h"

namespace stencilc::driver {

/// One request for each source that is named, or else for each one in the
/// compilation database. The others that may be linked with it are there to
/// inline from.
std::vector<frontend::Request> collectInputs(const Settings &Options);

} // namespace stencilc::driver

#endif
