// The files that a source depends on, and the makefile fragment of -MD.
#ifndef STENCILC_DRIVER_CC_DEPENDENCYFILE_H
#define STENCILC_DRIVER_CC_DEPENDENCYFILE_H

#include "driver/cc/Process.h"

#include <set>

namespace stencilc::cc {

/// The real paths of `Source` and of the headers that it includes, but for the
/// system's. `Preprocessor` is a compiler with its flags.
std::set<std::string> filesRead(const Words &Preprocessor,
                                const Argument &Source, Scratch &Files);

/// If the command asks for one, has the compiler write it from the user's own
/// source, and adds the `Inlined` files. Returns the compiler's exit status.
int writeDependencyFile(const Words &Compiler, const Command &Line,
                        const Argument &Source, const Words &Inlined,
                        Scratch &Files);

} // namespace stencilc::cc

#endif
