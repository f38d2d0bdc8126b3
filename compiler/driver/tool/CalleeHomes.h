// A divided loop may have chains in the functions of other sources.
#ifndef STENCILC_DRIVER_TOOL_CALLEEHOMES_H
#define STENCILC_DRIVER_TOOL_CALLEEHOMES_H

#include "driver/tool/Pipeline.h"

namespace stencilc::driver {

/// Gives the analysis of the source with that `frontend::Source::key`, or null.
using HomeFinder = std::function<const TranslationUnit *(const std::string &)>;

/// Once all sources have been analysed: fills each `Loop::Callees`, and refuses
/// the divided loops that have turned out to have no chain anywhere.
void joinCallees(TranslationUnit &Caller, const HomeFinder &HomeOf);

} // namespace stencilc::driver

#endif
