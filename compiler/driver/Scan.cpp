#include "driver/Scan.h"

#include "driver/Files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <deque>

namespace stencilc::driver {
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

bool startsLineWithPragma(StringRef Text) {
  for (size_t At = 0;
       (At = Text.find("#pragma stencil", At)) != StringRef::npos; ++At)
    if (const StringRef Before = Text.take_front(At).rtrim(" \t");
        Before.empty() || Before.ends_with("\n"))
      return true;
  return false;
}

struct SearchPath {
  std::string Path;
  bool IsSystem = false;
};

std::vector<SearchPath> searchFolders(const Flags &Given) {
  std::vector<SearchPath> Folders;
  for (const Flag &F : Given)
    for (const std::string Name : {"-I", "-iquote", "-isystem", "-idirafter"})
      if (F.name().starts_with(Name))
        Folders.push_back(
            {valueOf(F.Text, Name), matches(Name, "-isystem -idirafter")});
  for (const char *Name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"})
    if (const char *List = std::getenv(Name))
      for (StringRef Folder : llvm::split(List, ':'))
        Folders.push_back({Folder.empty() ? "." : Folder.str(), true});
  return Folders;
}

class Search {
public:
  explicit Search(const Flags &Given) : Folders(searchFolders(Given)) {}

  /// Queues a file for scanning, and returns whether it is a regular file.
  /// Pipes are left alone, since reading one would consume the compiler's
  /// input.
  bool add(const SearchPath &File) {
    llvm::sys::fs::file_status Status;
    if (llvm::sys::fs::status(File.Path, Status) ||
        !llvm::sys::fs::is_regular_file(Status))
      return false;
    if (Seen.insert(Status.getUniqueID()).second)
      Pending.push_back(File);
    return true;
  }

  /// Queues a header from every search folder that has it, which also covers
  /// `#include_next`.
  void addHeader(StringRef Name, const SearchPath &IncludingFolder) {
    if (Name.starts_with("/")) {
      add({Name.str(), IncludingFolder.IsSystem});
      return;
    }
    if (!IncludingFolder.Path.empty() &&
        add({IncludingFolder.Path + "/" + Name.str(),
             IncludingFolder.IsSystem}))
      return;
    if (LookedUp.insert(Name.str()).second)
      for (const SearchPath &Folder : Folders)
        add({Folder.Path + "/" + Name.str(), Folder.IsSystem});
  }

  /// Returns whether `Text` starts with the name of a header.
  bool addNamed(StringRef Text, const SearchPath &IncludingFolder) {
    if (Text.consume_front("\""))
      addHeader(Text.split('"').first, IncludingFolder);
    else if (Text.consume_front("<"))
      addHeader(Text.split('>').first, {});
    else
      return false;
    return true;
  }

  ScannedSource run() {
    for (; !Pending.empty(); Pending.pop_front()) {
      const SearchPath File = Pending.front();
      Result.Files.push_back(
          {File.Path, readFile(File.Path).value_or(""), File.IsSystem});
      const std::string Text = withoutContinuations(Result.Files.back().Text);
      // A library's header is not rewritten, but its pragma is to be reported.
      Result.MayHavePragma |=
          File.IsSystem ? startsLineWithPragma(Text) : hasPragma(Text);
      for (const char *Name : {"stencilc_", "<stencilc/", "\"stencilc/"})
        Result.NamesRuntime |= StringRef(Text).contains(Name);
      const StringRef Folder = llvm::sys::path::parent_path(File.Path);
      addIncludes(Text, {Folder.empty() ? "." : Folder.str(), File.IsSystem});
    }
    return std::move(Result);
  }

private:
  void addIncludes(StringRef Text, const SearchPath &Folder) {
    for (size_t At = 0; (At = Text.find('#', At)) != StringRef::npos; ++At) {
      StringRef Rest = Text.substr(At + 1).ltrim(" \t");
      if (!Rest.consume_front("include"))
        continue;
      const bool IsNext = Rest.consume_front("_next");
      const StringRef Before = Text.take_front(At).rtrim(" \t");
      // A computed include in a system header is ignored: it names either the
      // library's own header or one given by -D, which is scanned anyway.
      if (!addNamed(Rest.split('\n').first.ltrim(),
                    IsNext ? SearchPath{} : Folder))
        Result.HasComputedInclude |=
            !Folder.IsSystem && (Before.empty() || Before.ends_with("\n"));
    }
  }

  std::vector<SearchPath> Folders;
  std::deque<SearchPath> Pending;
  std::set<llvm::sys::fs::UniqueID> Seen;
  std::set<std::string> LookedUp; ///< The names already sought in `Folders`.
  ScannedSource Result;
};

} // namespace

ScannedSource scan(const std::string &Path, const Flags &Given) {
  Search Files(Given);
  if (!Files.add({Path}))
    return {};
  for (const Flag &F : Given)
    if (matches(F.name(), "-D*"))
      Files.addNamed(StringRef(valueOf(F.Text, "-D")).split('=').second, {"."});
    else if (matches(F.name(), "-include* -imacros*") &&
             F.name() != "-include-pch")
      Files.addHeader(valueOf(F.Text, "-include"), {"."});
  ScannedSource Result = Files.run();
  Result.UsesCompiledInput =
      llvm::any_of(llvm::split(Result.Files[0].Text, '\n'),
                   [](StringRef Line) {
                     return Line.starts_with("module;") ||
                            Line.starts_with("module ") ||
                            Line.starts_with("export module ");
                   }) ||
      llvm::any_of(Result.Files, [&](const ScannedFile &File) {
        return llvm::sys::fs::exists(File.Path + ".gch") &&
               lastOf(Given, "-include*").empty();
      });
  Result.HasComputedInclude |= !lastOf(Given, "-include-pch").empty() &&
                               lastOf(Given, "-include").empty();
  return Result;
}

std::set<std::string> filesRead(const Words &Preprocessor,
                                const Argument &Source, Scratch &Files) {
  const Captured Rule = capture(
      Preprocessor + Words{"-w", "-MM", "-x", Source.Language, Source.Text[0]},
      Files);
  std::set<std::string> Paths;
  std::error_code NotAFile;
  for (const std::string &Word : splitWords(Rule.Output))
    Paths.insert(std::filesystem::canonical(Word, NotAFile));
  return Paths;
}

} // namespace stencilc::driver
