#include "driver/cc/Toolchain.h"

#include "driver/Files.h"

#include <llvm/ADT/StringExtras.h>

namespace stencilc::driver::cc {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;

/// A path relative to this program's folder, so that a prefix can be moved.
fs::path installed(const char *Relative) {
  return (fs::canonical("/proc/self/exe").parent_path() / Relative)
      .lexically_normal();
}

} // namespace

Words openMPLibrary(const Words &Compiler, const Command &Line,
                    Scratch &Files) {
  Words Query = Compiler + Words{"-###", "-fopenmp", "/dev/null"};
  for (const Argument &A : Line.Arguments)
    if (matches(A.Text[0],
                "-target --target* --sysroot* -isysroot* -B* -specs* "
                "--gcc-* --config* -fopenmp=* -L*"))
      llvm::append_range(Query, A.Text);
  const Words LinkLine = splitWords(capture(Query, Files).Output);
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
    throw FatalError("--mpi needs a stencilc that was built with MPI; "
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
    // The library wraps MPI_Init. A program must export that wrapper, since its
    // shared libraries may call it, but a shared library must not.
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

Words ownHeaderFlags() { return {"-idirafter", includeFolder()}; }

fs::path includeFolder() { return installed(STENCILC_INCLUDE_FOLDER); }

fs::path stencilcProgram() { return installed("stencilc"); }

} // namespace stencilc::driver::cc
