// Which files to parse, and with what flags.
#ifndef STENCILC_DRIVER_TOOL_INPUTS_H
#define STENCILC_DRIVER_TOOL_INPUTS_H

#include "driver/Command.h"
#include "driver/Settings.h"
#include "driver/tool/Project.h"

namespace stencilc::driver {

/// One request for each source that is named, or else for each one in the
/// compilation database. The others that may be linked with it are there to
/// inline from.
std::vector<frontend::Request> collectInputs(const Settings &Options);

/// For --suggest: the sources that are named or lie in a named folder, and all
/// the others in the compilation database.
std::vector<ProjectSource> collectProject(const Settings &Options);

/// The symbols that `--wrap` and `--defsym` give another definition.
std::set<std::string> replacedSymbols(const Command &Line);

} // namespace stencilc::driver

#endif
