#include "driver/cc/Toolchain.h"

#include "driver/Files.h"

#include <llvm/ADT/StringExtras.h>

namespace stencilc::cc {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;

/// A path relative to this program's folder, so that a prefix can be moved.
fs::path installed(const char *Relative) {
  return (fs::canonical("/proc/self/exe").parent_path() / Relative)
      .lexically_normal();
}

bool startsWithOneOf(StringRef Word, StringRef SpaceSeparated) {
  return llvm::any_of(llvm::split(SpaceSeparated, ' '), [&](StringRef Prefix) {
    return Word.starts_with(Prefix);
  });
}

/// The flags that choose the target, its libraries and its tools.
bool selectsTarget(StringRef Flag) {
  return startsWithOneOf(Flag, "-target --target --sysroot -isysroot -B -specs "
                               "--gcc- --config -fopenmp=");
}

bool governsKernels(StringRef Flag) {
  // These concern the user's text or language, change the layout of the
  // runtime's structures, or write files named after the output.
  if (startsWithOneOf(
          Flag, "-fopenmp -fno-openmp -fopenacc -flto -ffat-lto -fwhole- "
                "-fprofile -fcoverage -fauto-profile -fbranch-probabilities "
                "-fpack-struct -fshort-enums -finput-charset -fpreprocessed "
                "-fdirectives-only -fmodule -fplugin -fsized- -fcoroutines "
                "-fconcepts -fchar8_t -faligned- -fgnu89 -ffreestanding "
                "-fanalyzer -fopt-info -gsplit-dwarf"))
    return false;
  return startsWithOneOf(Flag, "-m -f -g -O -Wa, -Xassembler --param -pthread");
}

} // namespace

CompilerFacts askCompiler(const Words &Compiler, const std::string &Language,
                          Scratch &Files) {
  const Captured Answer =
      capture(Words{"env", "LC_ALL=C"} + Compiler +
                  Words{"-E", "-v", "-x", Language, "/dev/null"},
              Files);
  const StringRef Text = Answer.Output;
  CompilerFacts Facts{Text.contains("clang version"), {}};
  const StringRef List = Text.split("<...> search starts here:\n")
                             .second.split("End of search list")
                             .first;
  for (StringRef Line : llvm::split(List, '\n')) {
    const fs::path Folder = Line.trim().str();
    // Clang has its own built-in headers, and cannot parse GCC's.
    if (!Folder.empty() && !fs::exists(Folder / "stdarg.h"))
      llvm::append_range(Facts.HeaderFlags, Words{"-idirafter", Folder});
  }
  return Facts;
}

Command flagsWithin(const Words &Compiler) {
  Command Flags = parseCommand(Compiler, /*IsCxxDriver=*/false);
  // What comes before the last program belongs to a launcher.
  const auto Program =
      llvm::find_if(llvm::reverse(Flags.Arguments),
                    [](auto &A) { return !A.Text[0].starts_with('-'); });
  Flags.Arguments.erase(Flags.Arguments.begin(), Program.base());
  return Flags;
}

Words openMPLibrary(const Words &Compiler, const Command &Line,
                    Scratch &Files) {
  Words Question = Compiler + Words{"-###", "-fopenmp", "/dev/null"};
  for (const Argument &A : Line.Arguments)
    if (selectsTarget(A.Text[0]) || A.Text[0].starts_with("-L"))
      llvm::append_range(Question, A.Text);
  const Words LinkLine = splitWords(capture(Question, Files).Output);
  for (StringRef Library : LinkLine) {
    if (Library != "-lgomp" && Library != "-lomp" && Library != "-liomp5")
      continue;
    const std::string File = "lib" + Library.drop_front(2).str() + ".so";
    for (StringRef Folder : LinkLine)
      if (Folder.starts_with("-L") &&
          fs::exists(fs::path(Folder.drop_front(2).str()) / File))
        return {Folder.str(), Library.str()};
  }
  return {};
}

Words mpiHeaderFlags() {
  if (StringRef(STENCILC_MPI_LIBRARIES).empty())
    throw driver::FatalError("--mpi needs a stencilc that was built with MPI; "
                             "install libopenmpi-dev and build it again");
  Words Flags = {"-isystem", includeFolder()};
  for (StringRef Folder : llvm::split(STENCILC_MPI_INCLUDE_FOLDERS, '|'))
    if (!Folder.empty())
      llvm::append_range(Flags, Words{"-isystem", Folder.str()});
  return Flags;
}

Words runtimeLibraries(const Words &OpenMP, bool WithMpi, bool IsShared) {
  const fs::path Folder = installed(STENCILC_LIBRARY_FOLDER);
  Words Linker = {"--push-state", "--as-needed",
                  Folder / "libstencilc_spectral.a",
                  Folder / "libstencilc_runtime.a"};
  if (WithMpi) {
    Linker.insert(Linker.begin() + 2, Folder / "libstencilc_mpi.a");
    for (StringRef Word : llvm::split(STENCILC_MPI_LIBRARIES, '|'))
      Linker.push_back(Word.str());
    // A program's libraries may call MPI_Init, which is wrapped in there.
    if (IsShared)
      Linker.emplace_back("--exclude-libs=libstencilc_mpi.a");
  }
  for (StringRef Word : llvm::split(STENCILC_SYSTEM_LIBRARIES, '|'))
    Linker.push_back(Word.str());
  // A shared library keeps its copy of the runtime to itself.
  Linker = Linker + OpenMP +
           Words{"--pop-state",
                 "--exclude-libs=libstencilc_spectral.a:libstencilc_runtime.a"};
  Words Flags;
  for (const std::string &Word : Linker)
    llvm::append_range(Flags, Words{"-Xlinker", Word});
  return Flags;
}

Words kernelFlags(const Command &Line) {
  Words Flags;
  std::string Level = "-O2";
  for (const Argument &A : Line.Arguments) {
    const StringRef Flag = A.Text[0];
    if (A.Is != Role::Flag)
      continue;
    if (Flag.starts_with("-O"))
      Level = Flag == "-O3" || Flag == "-Ofast" ? Flag : "-O2";
    else if (selectsTarget(Flag) || governsKernels(Flag))
      llvm::append_range(Flags, A.Text);
  }
  return Flags + Words{Level, "-std=gnu11", "-w", "-isystem", includeFolder()};
}

fs::path includeFolder() { return installed(STENCILC_INCLUDE_FOLDER); }

fs::path stencilcProgram() { return installed("stencilc"); }

} // namespace stencilc::cc
