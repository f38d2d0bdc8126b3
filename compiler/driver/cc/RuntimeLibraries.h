// The libraries that a program with an optimised loop is linked with.
#ifndef STENCILC_DRIVER_CC_RUNTIMELIBRARIES_H
#define STENCILC_DRIVER_CC_RUNTIMELIBRARIES_H

#include "driver/Compiler.h"

namespace stencilc::driver::cc {

struct RuntimeLibraries {
  /// Compiler arguments that link as much of the runtime as the objects use.
  Words Arguments{};
  bool HasOpenMP = false;
  /// Set, with no arguments, if the command cannot link the runtime.
  std::optional<Hindrance> Unusable{};
};

/// Takes the runtime from the prefix that STENCILC_RUNTIME names, or else from
/// our own. Where the link is not an ordinary one for this machine, a small
/// program is linked first to see whether it can work.
RuntimeLibraries findRuntime(const Words &Compiler, const CompilerInfo &Info,
                             const Command &Line, bool WithMpi, Scratch &Files);

} // namespace stencilc::driver::cc

#endif
