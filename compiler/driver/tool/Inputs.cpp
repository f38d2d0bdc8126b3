#include "driver/tool/Inputs.h"

#include "driver/Files.h"
#include "driver/tool/Messages.h"

#include <clang/Tooling/ArgumentsAdjusters.h>
#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <filesystem>

namespace stencilc::driver {
namespace {

namespace fs = std::filesystem;
namespace tooling = clang::tooling;
using frontend::Source;

Source sourceOf(const tooling::CompileCommand &Command) {
  const fs::path Folder = Command.Directory;
  Source Entry{(Folder / Command.Filename).lexically_normal(), {}, Folder};
  const std::vector<std::string> Line =
      tooling::combineAdjusters(tooling::getClangStripOutputAdjuster(),
                                tooling::getClangStripDependencyFileAdjuster())(
          Command.CommandLine, Command.Filename);
  for (size_t I = 1; I < Line.size(); I++) {
    if (Line[I] == "-Xstencilc")
      I++;
    else if (Line[I] != "-c" && Line[I] != "--" &&
             (Line[I].starts_with('-') ||
              !isSameFile(Folder / Line[I], Entry.Path)))
      Entry.Flags.push_back(Line[I]);
  }
  return Entry;
}

std::vector<Source> readDatabase(const std::string &Given) {
  fs::path Path = Given;
  if (!fs::is_regular_file(Path))
    Path /= "compile_commands.json";
  std::string Why;
  auto Database = tooling::JSONCompilationDatabase::loadFromFile(
      Path.string(), Why, tooling::JSONCommandLineSyntax::Gnu);
  if (!Database)
    throw FatalError("cannot read '" + Path.string() + "': " + Why);
  std::vector<Source> Entries;
  for (const tooling::CompileCommand &Command :
       tooling::expandResponseFiles(std::move(Database),
                                    llvm::vfs::createPhysicalFileSystem())
           ->getAllCompileCommands())
    if (!languageOf(Command.Filename).empty())
      Entries.push_back(sourceOf(Command));
  return Entries;
}

const Source *find(const std::vector<Source> &Among, const std::string &Path) {
  const auto Found = std::ranges::find_if(
      Among, [&](const Source &S) { return isSameFile(S.Path, Path); });
  return Found == Among.end() ? nullptr : &*Found;
}

void requireReadable(const std::string &Path) {
  std::error_code Why;
  if (fs::is_directory(Path, Why))
    Why = std::make_error_code(std::errc::is_a_directory);
  if (Why)
    throw FatalError("cannot read '" + Path + "': " + Why.message());
}

} // namespace

std::vector<frontend::Request> collectInputs(const Settings &Options) {
  std::vector<Source> Listed;
  if (!Options.Database.empty())
    Listed = readDatabase(Options.Database);

  // The named sources come first, and no file comes twice.
  std::vector<Source> All;
  const auto Add = [&](const std::string &Path) {
    requireReadable(Path);
    const Source *Entry = find(Listed, Path);
    if (!find(All, Path))
      All.push_back(Entry ? *Entry : Source{Path});
  };
  for (const std::string &Path : Options.Sources) {
    Add(Path);
    if (!Options.Database.empty() && !find(Listed, Path))
      throw FatalError("'" + Path +
                       "' is not in the compilation database of '" +
                       Options.Database + "'");
  }
  size_t Wanted = All.size();
  for (const Source &Entry : Listed)
    if (fs::exists(Entry.Path) && !find(All, Entry.Path))
      All.push_back(Entry);
  if (Options.Sources.empty())
    Wanted = All.size();
  for (const std::string &Path : Options.With)
    Add(Path);
  for (Source &Entry : All)
    llvm::append_range(Entry.Flags, Options.CompilerFlags);

  std::vector<frontend::Request> Requests;
  for (size_t I = 0; I < Wanted; I++) {
    Requests.push_back({All[I], All, messagesHaveColor(), Options.Suggest});
    Requests.back().Further.erase(Requests.back().Further.begin() + I);
  }
  return Requests;
}

} // namespace stencilc::driver
