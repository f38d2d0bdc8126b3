// A compilation database, and which of its files may end up in one program.
#ifndef STENCILC_DRIVER_TOOL_DATABASE_H
#define STENCILC_DRIVER_TOOL_DATABASE_H

#include "driver/Command.h"

namespace stencilc::driver {

struct Compilation {
  std::string Path;
  Words Flags{};
  std::string Directory{};
  /// The folder in which CMake or Meson keeps the objects of one target. Where
  /// there is none, each file counts as a target.
  std::string Target{};
  bool IsInProgram = false; ///< Some file of its target defines `main`.
};

/// The entries for the C and C++ files that exist. `Given` names the database
/// or its folder.
std::vector<Compilation> readDatabase(const std::string &Given);

/// The entries of the file's own targets, and those of libraries.
std::vector<Compilation> linkableWith(const std::string &Path,
                                      const std::vector<Compilation> &Listed);

} // namespace stencilc::driver

#endif
