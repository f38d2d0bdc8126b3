// The makefile fragment of -MD.
#ifndef STENCILC_DRIVER_CC_DEPENDENCYFILE_H
#define STENCILC_DRIVER_CC_DEPENDENCYFILE_H

#include "driver/Process.h"

namespace stencilc::driver::cc {

/// If the command asks for one, has the compiler write it from the user's own
/// source, and adds the `Inlined` files. Returns the compiler's exit status.
int writeDependencyFile(const Words &Compiler, const Command &Line,
                        const Argument &Source, const Words &Inlined,
                        Scratch &Files);

} // namespace stencilc::driver::cc

#endif
