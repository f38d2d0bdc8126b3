#include "driver/tool/Database.h"

#include "driver/Files.h"

#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <filesystem>
#include <set>

namespace stencilc::driver {
namespace {

namespace fs = std::filesystem;
namespace tooling = clang::tooling;

Compilation compilationOf(const tooling::CompileCommand &Listed) {
  const fs::path Folder = Listed.Directory;
  Compilation Entry{(Folder / Listed.Filename).lexically_normal(), {}, Folder};
  const Command Line = parseCommand(Listed.CommandLine, false);
  for (const Argument &A : Line.Arguments)
    if ((A.Kind == ArgumentKind::Flag && A.Text[0] != "--") ||
        A.Kind == ArgumentKind::Language)
      llvm::append_range(Entry.Flags, A.Text);
  Entry.Target = Entry.Path;
  fs::path Objects = Folder;
  for (const fs::path &Part : fs::path(Line.Output).parent_path()) {
    Objects /= Part;
    if (matches(Objects.extension().string(), ".dir .p")) {
      Entry.Target = Objects;
      break;
    }
  }
  return Entry;
}

bool definesMain(const std::string &Path) {
  static const llvm::Regex Head("^(int[ \t]+)?main[ \t]*\\(",
                                llvm::Regex::Newline);
  const std::string Text = readFile(Path).value_or("");
  return Text.find("main") != std::string::npos && Head.match(Text);
}

} // namespace

std::vector<Compilation> readDatabase(const std::string &Given) {
  fs::path Path = Given;
  if (!fs::is_regular_file(Path))
    Path /= "compile_commands.json";
  std::string Why;
  auto Database = tooling::JSONCompilationDatabase::loadFromFile(
      Path.string(), Why, tooling::JSONCommandLineSyntax::Gnu);
  if (!Database)
    throw FatalError("cannot read '" + Path.string() + "': " + Why);
  std::vector<Compilation> Entries;
  std::set<std::string> Programs;
  for (const tooling::CompileCommand &Listed :
       tooling::expandResponseFiles(std::move(Database),
                                    llvm::vfs::createPhysicalFileSystem())
           ->getAllCompileCommands()) {
    if (languageOf(Listed.Filename).empty() ||
        !fs::exists(fs::path(Listed.Directory) / Listed.Filename))
      continue;
    const Compilation &Entry = Entries.emplace_back(compilationOf(Listed));
    if (definesMain(Entry.Path))
      Programs.insert(Entry.Target);
  }
  for (Compilation &Entry : Entries)
    Entry.IsInProgram = Programs.contains(Entry.Target);
  return Entries;
}

std::vector<Compilation> linkableWith(const std::string &Path,
                                      const std::vector<Compilation> &Listed) {
  std::set<std::string> Targets;
  bool IsInLibrary = false;
  for (const Compilation &Entry : Listed)
    if (Entry.Path == Path) {
      Targets.insert(Entry.Target);
      IsInLibrary |= !Entry.IsInProgram;
    }
  // A file of a library may call back into any program, so every entry may be
  // linked with it.
  std::vector<Compilation> Linkable;
  for (const Compilation &Entry : Listed)
    if (IsInLibrary || !Entry.IsInProgram || Targets.contains(Entry.Target))
      Linkable.push_back(Entry);
  return Linkable;
}

} // namespace stencilc::driver
