#include "driver/tool/LinkedSources.h"

#include "driver/Files.h"
#include "driver/Handover.h"

#include <llvm/ADT/STLExtras.h>

namespace stencilc::driver {

/// Whether the text of a source whose symbols are not known has the name.
/// Headers do not count, since every caller includes the declaration.
static bool mentions(const CompileRecord &Compiled, const std::string &Name) {
  const std::string Word = Name.substr(0, Name.find_first_of("([ "));
  return llvm::any_of(Compiled.Files, [&](const RecordedFile &File) {
    return !matches(std::filesystem::path(File.Path).extension().string(),
                    ".h* .H") &&
           File.Text.find(Word) != std::string::npos;
  });
}

LinkedSources::LinkedSources(const std::filesystem::path &Folder)
    : Folder(Folder),
      Records(decodeRecords(readFile(Folder / handover::Program).value_or(""))),
      Files(Folder) {
  for (size_t Number = 0; Number < Records.size(); ++Number) {
    const ObjectSymbols &Symbols = Records[Number].Symbols;
    for (const std::string &Symbol : Symbols.Strong)
      BySymbol.emplace(Symbol, Number);
    // An explicit instantiation of a C++ template is a weak symbol.
    for (const std::string &Symbol : Symbols.Weak)
      if (Symbol.starts_with("_Z"))
        BySymbol.emplace(Symbol, Number);
  }
}

const CompilerInfo &LinkedSources::compilerOf(const CompileRecord &Compiled) {
  const Command Line = Compiled.command();
  const auto [Entry, IsNew] = Compilers.try_emplace(
      Compiled.Compiler + Words{Compiled.Directory, Compiled.Language} +
      Compiled.Environment + wordsFor(flagsOf(Line), ForQuery));
  if (IsNew) {
    const Surroundings Inside(Compiled);
    Entry->second =
        askCompiler(Compiled.Compiler, Line, Compiled.Language, Files);
  }
  return Entry->second;
}

const frontend::Source &LinkedSources::source(size_t Number) {
  const auto [Entry, IsNew] = Sources.try_emplace(Number);
  frontend::Source &Read = Entry->second;
  if (!IsNew)
    return Read;
  CompileRecord &Compiled = Records[Number];
  Read.Path = Compiled.Source;
  Read.Key = std::to_string(Number) + " " + Compiled.Source;
  Read.Unreadable = Compiled.Obstacle;
  if (!Read.Unreadable.empty())
    return Read;
  if (std::error_code Missing;
      !std::filesystem::exists(Compiled.Compiler[0], Missing)) {
    Read.Unreadable = "its compiler, '" + Compiled.Compiler[0] + "', is gone";
    return Read;
  }
  std::optional<CompileRecord> Restored =
      restore(Compiled, Folder / ("copy" + std::to_string(Number)));
  if (!Restored) {
    Read.Unreadable = "a library's header has changed since it was compiled";
    return Read;
  }
  Compiled = std::move(*Restored);
  const CompilerInfo &Info = compilerOf(Compiled);
  if (Info.Macros.empty())
    Read.Unreadable = "its compiler no longer accepts its flags";
  const Flags Given = flagsOf(Compiled.command());
  Read.Path = Compiled.Source;
  Read.Flags = parseFlags(Given, Info) + Words{"-x", Compiled.Language};
  Read.Directory = Compiled.Directory;
  Read.Meaning = dialectOf(Given, Info);
  return Read;
}

std::vector<frontend::Source>
LinkedSources::definers(const std::string &Name, const std::string &LinkName) {
  std::vector<frontend::Source> Candidates;
  for (const auto &[Symbol, Number] :
       llvm::make_range(BySymbol.equal_range(LinkName)))
    Candidates.push_back(source(Number));
  for (size_t Number = 0; Number < Records.size(); ++Number)
    if (!Records[Number].Symbols.AreKnown && mentions(Records[Number], Name))
      Candidates.push_back(source(Number));
  return Candidates;
}

bool LinkedSources::confirm(size_t Number, const std::string &Checks) {
  const CompileRecord &Compiled = Records[Number];
  const Words Line = Compiled.Compiler + Compiled.Flags +
                     Words{"-w", "-fsyntax-only", "-x", Compiled.Language};
  if (Confirmed.contains(Line + Words{Checks}))
    return true;
  const std::string Path = Files.makeFolder() / "checks";
  writeFile(Path, Checks);
  const Surroundings Inside(Compiled);
  if (capture(Line + Words{Path, "-o", Path + ".o"}, Files).Status == 0) {
    Confirmed.insert(Line + Words{Checks});
    return true;
  }
  Sources.at(Number).Unreadable =
      "its compiler sees other macros in it than Clang does";
  return false;
}

} // namespace stencilc::driver
