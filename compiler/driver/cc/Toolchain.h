// The user's compiler, and the parts of stencilc that lie beside this program.
#ifndef STENCILC_DRIVER_CC_TOOLCHAIN_H
#define STENCILC_DRIVER_CC_TOOLCHAIN_H

#include "driver/cc/Process.h"

namespace stencilc::cc {

/// What only the compiler can tell, since it may be a wrapper such as mpicc.
struct CompilerFacts {
  bool IsClang = false;
  /// Flags that make Clang find the headers that this compiler finds.
  Words HeaderFlags;
};

CompilerFacts askCompiler(const Words &Compiler, const std::string &Language,
                          Scratch &Files);

/// The flags that end the compiler's own words, as in `ccache gcc -m32`.
Command flagsWithin(const Words &Compiler);

/// Linker arguments for the compiler's OpenMP library; none if it has none.
/// They stand in for -fopenmp, which would also wake the user's pragmas.
Words openMPLibrary(const Words &Compiler, const Command &Line, Scratch &Files);

/// Compiler arguments that link as much of the runtime as the objects use.
Words runtimeLibraries(const Words &OpenMP, bool WithMpi, bool IsShared);

/// The flags that find <mpi.h> and <stencilc/mpi.h>. Throws a FatalError if
/// stencilc was built without MPI.
Words mpiHeaderFlags();

/// The user's flags that govern code generation, fit for the kernels' C unit.
Words kernelFlags(const Command &Line);

std::filesystem::path includeFolder();
std::filesystem::path stencilcProgram();

} // namespace stencilc::cc

#endif
