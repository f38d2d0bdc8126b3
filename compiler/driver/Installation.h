// The parts of stencilc that lie beside this program. No path is compiled in,
// so a prefix can be moved.
#ifndef STENCILC_DRIVER_INSTALLATION_H
#define STENCILC_DRIVER_INSTALLATION_H

#include "driver/Command.h"

#include <filesystem>

namespace stencilc::driver {

/// The folder that holds this program's `bin`.
std::filesystem::path ownPrefix();
std::filesystem::path includeFolder();
std::filesystem::path stencilcProgram();

/// The words of a field, such as "Libs", in the file that the prefix has for
/// pkg-config. None if it has no such package.
Words packageField(const std::filesystem::path &Prefix,
                   const std::string &Package, const std::string &Field);

/// The folders of <mpi.h> and <stencilc/mpi.h>. None if stencilc was built
/// without MPI.
Words mpiIncludeFolders();

} // namespace stencilc::driver

#endif
