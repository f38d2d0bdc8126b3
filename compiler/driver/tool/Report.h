// What stencilc says about the loops that it has seen.
#ifndef STENCILC_DRIVER_TOOL_REPORT_H
#define STENCILC_DRIVER_TOOL_REPORT_H

#include "driver/tool/Pipeline.h"

namespace stencilc::driver {

/// Prints errors, refusals, and the remarks of --explain and --suggest. Returns
/// whether there was no error.
bool diagnose(const TranslationUnit &Analyzed, const Settings &Options);

/// The text of --report=json.
std::string reportAsJson(const std::vector<TranslationUnit> &Units,
                         const Settings &Options);

} // namespace stencilc::driver

#endif
