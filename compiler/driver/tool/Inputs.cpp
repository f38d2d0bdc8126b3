#include "driver/tool/Inputs.h"

#include "driver/Compiler.h"
#include "driver/Files.h"
#include "driver/Installation.h"
#include "driver/tool/Folders.h"
#include "driver/tool/Messages.h"

#include <llvm/ADT/StringExtras.h>

#include <filesystem>

namespace stencilc::driver {
namespace {

namespace fs = std::filesystem;
using frontend::Source;

/// The last `-x`; empty if there is none.
std::string forcedLanguage(const Command &Line) {
  std::string Language;
  for (const Argument &A : Line.Arguments)
    if (A.Kind == ArgumentKind::Language)
      Language = valueOf(A.Text, "-x");
  return Language;
}

Source sourceOf(const Compilation &Entry, const Command &Given,
                const CompilerInfo &Info) {
  const Command Line = parseCommand(Entry.Flags + Given.all(), false);
  const Flags All = flagsOf(Line);
  Source Result{Entry.Path, parseFlags(All, Info), Entry.Directory,
                dialectOf(All, Info)};
  if (const std::string Language = forcedLanguage(Line); !Language.empty())
    llvm::append_range(Result.Flags, Words{"-x", Language});
  return Result;
}

bool isAmong(const std::vector<Compilation> &Entries, const std::string &Path) {
  return std::ranges::any_of(
      Entries, [&](const Compilation &C) { return isSameFile(C.Path, Path); });
}

void requireReadable(const std::string &Path) {
  std::error_code Why;
  if (fs::is_directory(Path, Why))
    Why = std::make_error_code(std::errc::is_a_directory);
  if (Why)
    throw FatalError("cannot read '" + Path + "': " + Why.message());
}

CompilerInfo compilerOf(const Settings &Options, const Command &Given) {
  if (Options.Compiler.empty())
    return {};
  Scratch Files;
  return askCompiler(Options.Compiler, Given, forcedLanguage(Given), Files);
}

FatalError notInDatabase(const std::string &Path, const Settings &Options) {
  return FatalError("'" + Path + "' is not in the compilation database of '" +
                    Options.Database + "'");
}

/// The compilations that a file or a folder on the command line stands for.
std::vector<Compilation> entriesNamedBy(const std::string &Path,
                                        const std::vector<Compilation> &Listed,
                                        const Settings &Options) {
  std::error_code Ignored;
  const bool IsFolder = fs::is_directory(Path, Ignored);
  if (!IsFolder)
    requireReadable(Path);
  if (Options.Database.empty())
    return IsFolder ? sourcesUnder(Path) : std::vector{Compilation{Path}};
  const std::string Inside = fs::canonical(Path, Ignored) / "";
  std::vector<Compilation> Entries;
  for (const Compilation &Entry : Listed)
    if (IsFolder
            ? fs::canonical(Entry.Path, Ignored).string().starts_with(Inside)
            : isSameFile(Entry.Path, Path))
      Entries.push_back(Entry);
  if (Entries.empty())
    throw notInDatabase(Path, Options);
  return Entries;
}

} // namespace

std::vector<ProjectSource> collectProject(const Settings &Options) {
  std::vector<Compilation> Listed;
  if (!Options.Database.empty())
    Listed = readDatabase(Options.Database);
  // A project's Makefile may leave MPI's folders to mpicc.
  Words Typed = Options.CompilerFlags;
  for (const std::string &Folder : mpiIncludeFolders())
    llvm::append_range(Typed, Words{"-idirafter", Folder});
  const Command Given = parseCommand(Typed, false);
  const CompilerInfo Info = compilerOf(Options, Given);

  std::vector<ProjectSource> Sources;
  std::set<fs::path> Seen;
  const auto Add = [&](const Compilation &Entry, bool IsWanted) {
    if (std::error_code Ignored;
        !Seen.insert(fs::weakly_canonical(Entry.Path, Ignored)).second)
      return;
    Sources.push_back({sourceOf(Entry, Given, Info), Options.Region, IsWanted});
    Sources.back().Source.Key = Entry.Path;
  };
  for (const std::string &Path : Options.Sources)
    for (const Compilation &Entry : entriesNamedBy(Path, Listed, Options))
      Add(Entry, true);
  for (const Compilation &Entry : Listed)
    Add(Entry, Options.Sources.empty());
  for (const std::string &Path : Options.FurtherSources) {
    requireReadable(Path);
    Add({Path}, false);
  }
  return Sources;
}

std::set<std::string> replacedSymbols(const Command &Line) {
  const std::string All = llvm::join(Line.with(ArgumentKind::LinkerFlag), ",");
  std::set<std::string> Symbols;
  bool IsNamedNext = false;
  for (llvm::StringRef Word : llvm::split(All, ',')) {
    if (Word == "-Wl" || Word == "-Xlinker")
      continue;
    const auto [Name, Value] = Word.split('=');
    const bool Replaces = matches(Name, "--wrap -wrap --defsym -defsym");
    if (IsNamedNext || Replaces)
      Symbols.insert((IsNamedNext ? Name : Value.split('=').first).str());
    IsNamedNext = Replaces && Value.empty();
  }
  return Symbols;
}

std::vector<frontend::Request> collectInputs(const Settings &Options) {
  std::vector<Compilation> Listed;
  if (!Options.Database.empty())
    Listed = readDatabase(Options.Database);
  const auto EntriesFor = [&](const std::string &Path) {
    requireReadable(Path);
    std::vector<Compilation> Entries;
    for (const Compilation &Entry : Listed)
      if (isSameFile(Entry.Path, Path))
        Entries.push_back(Entry);
    return Entries.empty() ? std::vector{Compilation{Path}} : Entries;
  };

  std::vector<Compilation> Wanted, Named;
  for (const std::string &Path : Options.Sources) {
    const Compilation First = EntriesFor(Path)[0];
    if (!Options.Database.empty() && !isAmong(Listed, Path))
      throw notInDatabase(Path, Options);
    if (!isAmong(Wanted, Path))
      Wanted.push_back(First);
  }
  if (Options.Sources.empty())
    for (const Compilation &Entry : Listed)
      if (!isAmong(Wanted, Entry.Path))
        Wanted.push_back(Entry);
  // stencil-cc takes other files' functions from the objects that it links.
  const bool IsForWrapper = !Options.Handover.empty();
  const Words Offered = IsForWrapper ? Words{} : Options.FurtherSources;
  for (const std::string &Path : Options.Sources + Offered)
    if (!isAmong(Named, Path) && !isAmong(Listed, Path))
      llvm::append_range(Named, EntriesFor(Path));

  const Command Given = parseCommand(Options.CompilerFlags, false);
  const CompilerInfo Info = compilerOf(Options, Given);

  std::vector<frontend::Request> Requests;
  for (const Compilation &Main : Wanted) {
    frontend::Request &Next = Requests.emplace_back();
    Next.Main = sourceOf(Main, Given, Info);
    Next.ColorDiagnostics = messagesHaveColor();
    Next.Replaced = replacedSymbols(Given);
    Next.Dumps = Options.Dumps;
    if (IsForWrapper)
      Next.Definers = [](auto &, auto &) { return std::vector<Source>(); };
    std::vector<Compilation> Further = Named;
    llvm::append_range(Further, linkableWith(Main.Path, Listed));
    for (const std::string &Path : Offered)
      if (!isAmong(Further, Path))
        llvm::append_range(Further, EntriesFor(Path));
    for (const Compilation &Entry : Further)
      if (Entry.Path != Main.Path)
        Next.Further.push_back(sourceOf(Entry, Given, Info));
  }
  return Requests;
}

} // namespace stencilc::driver
