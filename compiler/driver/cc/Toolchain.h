// The user's compiler, and the parts of stencilc that lie beside this program.
#ifndef STENCILC_DRIVER_CC_TOOLCHAIN_H
#define STENCILC_DRIVER_CC_TOOLCHAIN_H

#include "driver/Compiler.h"

namespace stencilc::driver::cc {

/// Linker arguments for the compiler's OpenMP library; none if it has none.
/// They replace -fopenmp, which would also enable the OpenMP pragmas in the
/// user's source.
Words openMPLibrary(const Words &Compiler, const Command &Line, Scratch &Files);

/// Compiler arguments that link as much of the runtime as the objects use.
Words runtimeLibraries(const Words &OpenMP, bool WithMpi, bool IsShared);

/// The flags that find <mpi.h> and <stencilc/mpi.h>. Throws a FatalError if
/// stencilc was built without MPI.
Words mpiHeaderFlags();
/// The flags that find our headers, for generated files and the C interface.
Words ownHeaderFlags();

std::filesystem::path includeFolder();
std::filesystem::path stencilcProgram();

} // namespace stencilc::driver::cc

#endif
