#include "driver/Mark.h"

#include "driver/Compiler.h"
#include "driver/Files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/xxhash.h>

namespace stencilc::driver {
namespace {

using llvm::StringRef;

std::string hashOf(StringRef Text) {
  return llvm::utohexstr(llvm::xxh3_64bits(Text), /*LowerCase=*/true);
}

/// A name for the compiler that is equal for `cc`, `gcc` and `g++` if they are
/// links to the same GCC.
std::string identityOf(const std::string &Name) {
  const auto Path = llvm::sys::findProgramByName(Name);
  std::error_code Ignored;
  std::filesystem::path Program =
      std::filesystem::canonical(Path ? *Path : Name, Ignored);
  std::string File = Program.filename();
  if (const size_t At = File.find("g++"); At != std::string::npos)
    File.replace(At, 3, "gcc");
  // What a wrapper such as ccache runs depends on the name under which it is
  // called.
  if (!StringRef(File).contains("gcc") && !StringRef(File).contains("clang"))
    File += " " + std::filesystem::path(Name).filename().string();
  return Program.replace_filename(File);
}

bool mentionsOneOf(const ScannedSource &Scanned, const Flags &Given,
                   StringRef Names) {
  return llvm::any_of(llvm::split(Names, ' '), [&](StringRef Name) {
    const auto Mentions = [&](StringRef Text) { return Text.contains(Name); };
    return llvm::any_of(Scanned.Texts, Mentions) ||
           llvm::any_of(wordsFor(Given, ForMark), Mentions);
  });
}

} // namespace

std::string markOf(const Words &Compiler, const Command &Line,
                   const Argument &Source, const ScannedSource &Scanned,
                   Scratch &Files) {
  const Flags Given = flagsOf(Line);
  Words Parts = {identityOf(Compiler.back()), Source.Language,
                 !optimises(Given)                  ? "-O0"
                 : lastOf(Given, "-O*") == "-Ofast" ? "-Ofast"
                                                    : "-O2"};
  std::map<std::string, std::string> Macros;
  for (const Flag &F : Given) {
    const bool Defines = matches(F.name(), "-D* --define-macro*");
    if (Defines || matches(F.name(), "-U* --undefine-macro*")) {
      const std::string Text = valueOf(F.Text, "-D");
      Macros[Text.substr(0, Text.find_first_of("=("))] =
          (Defines ? "-D" : "-U") + Text;
    } else if ((F.Uses & ForMark) ||
               (!F.Macros.empty() &&
                (Scanned.HasComputedInclude ||
                 mentionsOneOf(Scanned, Given, F.Macros)))) {
      llvm::append_range(Parts, F.Text);
    }
  }
  llvm::append_range(Parts, llvm::make_second_range(Macros));
  for (const std::string &Text : Scanned.Texts)
    Parts.push_back(hashOf(Text));
  if (Scanned.HasComputedInclude) {
    std::multiset<std::string> Headers;
    for (const std::string &Path :
         filesRead(Compiler + Line.with(ArgumentKind::Flag), Source, Files))
      Headers.insert(hashOf(readFile(Path).value_or("")));
    llvm::append_range(Parts, Headers);
  }
  return "stencilc_source_" + hashOf(llvm::join(Parts, StringRef("\0", 1)));
}

} // namespace stencilc::driver
