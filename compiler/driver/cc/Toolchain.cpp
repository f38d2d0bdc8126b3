#include "driver/cc/Toolchain.h"

#include "driver/cc/ObjectFile.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>

namespace stencilc::driver::cc {

namespace fs = std::filesystem;
using llvm::StringRef;

bool linksStatically(const Command &Line) {
  return Line.has("-static") || Line.has("-static-pie");
}

bool isCrossCompiler(const CompilerInfo &Info) {
  const StringRef Target = Info.Target, Host = LLVM_HOST_TRIPLE;
  return !Target.empty() && (Target.split('-').first != Host.split('-').first ||
                             !Target.contains("linux") ||
                             Target.contains("musl") != Host.contains("musl"));
}

Words librarySearchFlags(const Command &Line) {
  Words Chosen;
  for (const Argument &A : Line.Arguments)
    if (matches(A.Text[0],
                "-target --target* --sysroot* -isysroot* -B* -specs* "
                "--gcc-* --config* -fopenmp=* -L* -Wl,-L* -Wl,--fatal-warnings "
                "-fuse-ld=* "
                "--ld-path=* -m32 -mx32 -m64 -static* -rtlib=* -unwindlib=*"))
      llvm::append_range(Chosen, A.Text);
  return Chosen;
}

std::vector<Words> plannedJobs(const Words &Compiler, const Words &Arguments,
                               Scratch &Files) {
  const Captured Plan = capture(Compiler + Words{"-###"} + Arguments, Files);
  std::vector<Words> Jobs;
  for (StringRef Line : llvm::split(Plan.Output, '\n'))
    if (Line.starts_with(" ") && !Line.trim().empty() &&
        !Line.starts_with(" ("))
      Jobs.push_back(splitWords(Line.str()));
  return Jobs;
}

Words openMPLibrary(const Words &Compiler, const CompilerInfo &Info,
                    const Command &Line, Scratch &Files) {
  const std::vector<Words> Jobs = plannedJobs(
      Compiler, Words{"-fopenmp", "/dev/null"} + librarySearchFlags(Line),
      Files);
  const Words Link = Jobs.empty() ? Words{} : Jobs.back();
  const auto Library = llvm::find_if(
      Link, [](auto &Word) { return matches(Word, "-lgomp -lomp -liomp5"); });
  if (Library == Link.end())
    return {};
  const std::string Name =
      "lib" + Library->substr(2) + (linksStatically(Line) ? ".a" : ".so");
  for (const std::string &Flag : Link) {
    if (!Flag.starts_with("-L"))
      continue;
    // Clang names its own folder of libraries for every target.
    const fs::path File = fs::path(Flag.substr(2)) / Name;
    if (fs::exists(File) && !(isCrossCompiler(Info) && isForThisMachine(File)))
      return {Flag, *Library};
  }
  return {};
}

Captured mergeObjects(const Words &Compiler, const CompilerInfo &Info,
                      const Command &Line, const Words &Objects,
                      const std::string &Output, Scratch &Files) {
  // The linker is run itself: a wrapper such as mpicc would add its libraries.
  const Words Flags = wordsFor(flagsOf(Line), ForQuery);
  std::string Linker;
  // Clang may link with a program that it does not call `ld`.
  if (Info.isClang() && isCrossCompiler(Info))
    for (const Words &Each : plannedJobs(
             Compiler, librarySearchFlags(Line) + Words{"-r", "/dev/null"},
             Files))
      Linker = Each[0];
  if (Linker.empty()) {
    Captured Name =
        capture(Compiler + Flags + Words{"-print-prog-name=ld"}, Files);
    if (Name.Status)
      return Name;
    Linker = StringRef(Name.Output).trim().str();
  }
  return capture(Words{Linker, "-r"} + Objects + Words{"-o", Output}, Files);
}

} // namespace stencilc::driver::cc
