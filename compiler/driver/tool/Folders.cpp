#include "driver/tool/Folders.h"

#include "driver/Files.h"
#include "frontend/suggest/Definitions.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

#include <filesystem>

namespace stencilc::driver {

/// A project's header may have the name of a standard one, so only a folder
/// that is clearly meant for `-I` comes before the system's.
static Words headerFlagsFor(const std::string &Source, Words Folders) {
  constexpr size_t MostFolders = 100;
  std::ranges::stable_sort(Folders, std::greater(), [&](const std::string &In) {
    return frontend::outline::sharedFolders(In + "/", Source);
  });
  Words Flags;
  for (const std::string &Each :
       llvm::ArrayRef(Folders).take_front(MostFolders))
    if (matches(std::filesystem::path(Each).filename().string(), "include inc"))
      llvm::append_range(Flags, Words{"-I", Each});
    else
      llvm::append_range(Flags, Words{"-iquote", Each, "-idirafter", Each});
  return Flags;
}

std::vector<Compilation> sourcesUnder(const std::string &Folder) {
  namespace fs = std::filesystem;
  std::set<std::string> Sources, WithHeaders = {Folder};
  std::error_code Why, Ignored;
  for (fs::recursive_directory_iterator Next(
           Folder, fs::directory_options::skip_permission_denied, Why);
       !Why && Next != fs::end(Next); Next.increment(Why)) {
    const fs::path Path = Next->path().lexically_normal();
    if (matches(Path.filename().string(), ".* CMakeFiles"))
      Next.disable_recursion_pending();
    else if (Path.filename() == "include")
      WithHeaders.insert(Path);
    else if (!languageOf(Path).empty() && Next->is_regular_file(Ignored))
      Sources.insert(Path);
    else if (matches(Path.extension().string(), ".h .hh .hpp .hxx .H") &&
             Path.has_parent_path())
      WithHeaders.insert(Path.parent_path());
  }
  if (Why)
    throw FatalError("cannot read '" + Folder + "': " + Why.message());
  if (Sources.empty())
    throw FatalError("'" + Folder + "' holds no C or C++ source");
  std::vector<Compilation> Entries;
  Entries.reserve(Sources.size());
  for (const std::string &Each : Sources)
    Entries.push_back(
        {Each, headerFlagsFor(Each, {WithHeaders.begin(), WithHeaders.end()})});
  return Entries;
}

} // namespace stencilc::driver
