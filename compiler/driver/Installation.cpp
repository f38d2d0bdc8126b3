#include "driver/Installation.h"

#include <llvm/ADT/StringExtras.h>

namespace stencilc::driver {

namespace fs = std::filesystem;
using llvm::StringRef;

fs::path ownPrefix() {
  return fs::canonical("/proc/self/exe").parent_path().parent_path();
}

fs::path includeFolder() { return ownPrefix() / "include"; }

fs::path stencilcProgram() {
  return fs::canonical("/proc/self/exe").replace_filename("stencilc");
}

Words packageField(const fs::path &Prefix, const std::string &Package,
                   const std::string &Field) {
  constexpr StringRef Variable = "${prefix}";
  const std::string Text =
      readFile(Prefix / "lib/pkgconfig" / (Package + ".pc")).value_or("");
  Words Value = splitWords(
      StringRef(Text).split("\n" + Field + ":").second.split('\n').first.str());
  for (std::string &Word : Value)
    if (const size_t At = Word.find(Variable); At != std::string::npos)
      Word.replace(At, Variable.size(), Prefix);
  return Value;
}

Words mpiIncludeFolders() {
  Words Folders;
  for (StringRef Word : packageField(ownPrefix(), "stencilc-mpi", "Cflags"))
    if (Word.consume_front("-I") && !Word.empty())
      Folders.push_back(Word.str());
  return Folders;
}

} // namespace stencilc::driver
