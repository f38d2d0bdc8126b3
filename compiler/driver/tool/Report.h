// What stencilc says about the loops that it has seen.
#ifndef STENCILC_DRIVER_TOOL_REPORT_H
#define STENCILC_DRIVER_TOOL_REPORT_H

#include "driver/tool/Pipeline.h"

namespace stencilc::driver {

/// Prints each marked loop's verdict, with what --explain adds, and the errors.
/// Returns whether there was none.
bool diagnose(const TranslationUnit &Analyzed, const Settings &Options);

} // namespace stencilc::driver

#endif
