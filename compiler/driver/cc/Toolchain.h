// What stencil-cc has to ask of the user's compiler, and of its linker.
#ifndef STENCILC_DRIVER_CC_TOOLCHAIN_H
#define STENCILC_DRIVER_CC_TOOLCHAIN_H

#include "driver/Compiler.h"

namespace stencilc::driver::cc {

/// Whether the command links no shared library.
bool linksStatically(const Command &Line);

/// Whether the compiler's programs run on another kind of system than ours.
bool isCrossCompiler(const CompilerInfo &Info);

/// The arguments that decide which libraries a link can find and use.
Words librarySearchFlags(const Command &Line);

/// The commands that the compiler would run for these arguments.
std::vector<Words> plannedJobs(const Words &Compiler, const Words &Arguments,
                               Scratch &Files);

/// Linker arguments for the compiler's OpenMP library; none if it has none that
/// the command can link. They replace -fopenmp, which would also enable the
/// OpenMP pragmas in the user's source.
Words openMPLibrary(const Words &Compiler, const CompilerInfo &Info,
                    const Command &Line, Scratch &Files);

/// Runs the target's `ld -r`.
Captured mergeObjects(const Words &Compiler, const CompilerInfo &Info,
                      const Command &Line, const Words &Objects,
                      const std::string &Output, Scratch &Files);

} // namespace stencilc::driver::cc

#endif
