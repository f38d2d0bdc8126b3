// A folder as the input of --suggest, for a project whose flags are not known.
#ifndef STENCILC_DRIVER_TOOL_FOLDERS_H
#define STENCILC_DRIVER_TOOL_FOLDERS_H

#include "driver/tool/Database.h"

namespace stencilc::driver {

/// The C and C++ sources at any depth, in order. The flags of each lead to the
/// folder's headers, the nearest first. Hidden folders and CMake's own are
/// passed over.
std::vector<Compilation> sourcesUnder(const std::string &Folder);

} // namespace stencilc::driver

#endif
