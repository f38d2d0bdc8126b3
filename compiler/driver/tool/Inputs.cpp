#include "driver/tool/Inputs.h"

#include "driver/Compiler.h"
#include "driver/Files.h"
#include "driver/tool/Database.h"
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

} // namespace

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
      throw FatalError("'" + Path +
                       "' is not in the compilation database of '" +
                       Options.Database + "'");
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
  CompilerInfo Info;
  if (!Options.Compiler.empty()) {
    Scratch Files;
    Info = askCompiler(Options.Compiler, Given, forcedLanguage(Given), Files);
  }

  std::vector<frontend::Request> Requests;
  for (const Compilation &Main : Wanted) {
    frontend::Request &Next = Requests.emplace_back();
    Next.Main = sourceOf(Main, Given, Info);
    Next.ColorDiagnostics = messagesHaveColor();
    Next.Suggest = Options.Suggest;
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
