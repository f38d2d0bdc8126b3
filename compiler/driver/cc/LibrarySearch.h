// Follows the linker's search for `-lNAME`.
#ifndef STENCILC_DRIVER_CC_LIBRARYSEARCH_H
#define STENCILC_DRIVER_CC_LIBRARYSEARCH_H

#include "driver/Process.h"

#include <optional>

namespace stencilc::driver::cc {

class LibrarySearch {
public:
  LibrarySearch(const Words &Compiler, const Command &Line, Scratch &Files);

  /// Takes the linker's words in their order, since some turn the search for
  /// shared libraries off and on.
  void noteLinkerWord(std::string_view Word);

  /// The library's path; empty if it is not found.
  std::string find(const std::string &Name);

private:
  std::string findIn(const Words &Folders, const std::string &Name) const;
  /// The folders that follow those of `-L`, as the compiler gives them.
  Words askForOtherFolders() const;

  const Words &Compiler;
  const Command &Line;
  Scratch &Files;
  Words GivenFolders;
  std::optional<Words> OtherFolders;
  std::vector<bool> IsStatic;
};

} // namespace stencilc::driver::cc

#endif
