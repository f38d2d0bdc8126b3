#include "driver/cc/PragmaSearch.h"

#include "driver/Files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <set>

namespace stencilc::cc {
namespace {

using llvm::StringRef;

std::string withoutContinuations(StringRef Text) {
  std::string Joined;
  for (size_t At = 0; (At = Text.find('\\')) != StringRef::npos;) {
    Joined += Text.take_front(At);
    Text = Text.drop_front(At + 1);
    if (!Text.consume_front("\n") && !Text.consume_front("\r\n"))
      Joined += '\\';
  }
  return Joined += Text;
}

/// Finds `#pragma stencil`, `_Pragma("stencil")` and `MY_PRAGMA(stencil)`.
bool hasPragma(StringRef Text) {
  for (const StringRef Word : {"ragma", "RAGMA"})
    for (StringRef Rest = Text.split(Word).second; !Rest.empty();
         Rest = Rest.split(Word).second) {
      while ((Rest = Rest.ltrim(" \t(\"")).starts_with("/*"))
        Rest = Rest.split("*/").second;
      if (Rest.starts_with_insensitive("stencil") || Rest.starts_with("scop"))
        return true;
    }
  return false;
}

/// The values of a flag that may be joined to its value or followed by it.
Words valuesOf(const Command &Line, StringRef Flag) {
  Words Values;
  for (const Argument &A : Line.Arguments)
    if (StringRef Word = A.Text[0]; Word.consume_front(Flag))
      Values.push_back(Word.empty() ? A.Text.back() : Word.str());
  return Values;
}

class Search {
public:
  explicit Search(const Command &Line)
      : Folders(valuesOf(Line, "-iquote") + valuesOf(Line, "-I")) {}

  /// Returns whether it is a file. Reading a pipe would take its text from the
  /// compiler.
  bool add(const std::string &Path) {
    llvm::sys::fs::file_status Status;
    if (llvm::sys::fs::status(Path, Status) ||
        !llvm::sys::fs::is_regular_file(Status))
      return false;
    if (Seen.insert(Status.getUniqueID()).second)
      Pending.push_back(Path);
    return true;
  }

  void addHeader(StringRef Name, StringRef Beside) {
    if (Name.starts_with("/")) {
      add(Name.str());
      return;
    }
    if (!Beside.empty() && add((Beside + "/" + Name).str()))
      return;
    if (!LookedUp.insert(Name.str()).second)
      return;
    for (const std::string &Folder : Folders)
      if (add(Folder + "/" + Name.str()))
        return;
  }

  bool findsPragma() {
    while (!Pending.empty()) {
      const std::string Path = std::move(Pending.back());
      Pending.pop_back();
      const std::string Text =
          withoutContinuations(driver::readFile(Path).value_or(""));
      if (hasPragma(Text))
        return true;
      const StringRef Folder = llvm::sys::path::parent_path(Path);
      addIncludes(Text, Folder.empty() ? "." : Folder);
    }
    return false;
  }

private:
  void addIncludes(StringRef Text, StringRef Folder) {
    while (!(Text = Text.split('#').second.ltrim(" \t")).empty()) {
      if (!Text.consume_front("include"))
        continue;
      StringRef Name = Text.split('\n').first.ltrim();
      if (Name.consume_front("\""))
        addHeader(Name.split('"').first, Folder);
      else if (Name.consume_front("<"))
        addHeader(Name.split('>').first, "");
    }
  }

  Words Folders, Pending;
  std::set<llvm::sys::fs::UniqueID> Seen;
  std::set<std::string> LookedUp; ///< The names already sought in `Folders`.
};

} // namespace

bool mayHavePragma(const std::string &Path, const Command &Line) {
  Search Files(Line);
  if (!Files.add(Path))
    return false;
  for (const std::string &Name : valuesOf(Line, "-include"))
    Files.addHeader(Name, ".");
  return Files.findsPragma();
}

} // namespace stencilc::cc
