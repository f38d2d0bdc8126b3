// The report on loops that programs read.
#ifndef STENCILC_DRIVER_TOOL_JSONREPORT_H
#define STENCILC_DRIVER_TOOL_JSONREPORT_H

#include "driver/tool/Suggest.h"

namespace stencilc::driver {

/// The text of --report=json.
std::string reportAsJson(const std::vector<TranslationUnit> &Units,
                         const std::list<Suggestion> &Offered,
                         const Settings &Options);

} // namespace stencilc::driver

#endif
