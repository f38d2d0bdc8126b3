// The user's compiler: what it says of itself, and what flags mean to it.
#ifndef STENCILC_DRIVER_COMPILER_H
#define STENCILC_DRIVER_COMPILER_H

#include "driver/Flags.h"
#include "driver/Process.h"
#include "frontend/Dialect.h"

#include <map>

namespace stencilc::driver {

/// What only the compiler can tell, since it may be a cross compiler or a
/// wrapper such as mpicc. The default stands for one that is not known.
struct CompilerFacts {
  enum class Family { Unknown, Gcc, Clang } Is = Family::Unknown;
  std::string Target;
  std::map<std::string, std::string> Macros; ///< The predefined ones.
  /// Flags that make Clang find the headers that this compiler finds.
  Words HeaderFlags;
  /// Those that a wrapper round GCC adds.
  Flags Hidden;

  bool isClang() const { return Is == Family::Clang; }
  bool isGcc() const { return Is == Family::Gcc; }
};

CompilerFacts askCompiler(const Words &Compiler, const Command &Line,
                          const std::string &Language, Scratch &Files);

/// Whether the flags ask for any optimisation.
bool optimises(const Flags &Given);

frontend::Dialect dialectOf(const Flags &Given, const CompilerFacts &Facts);

/// The flags under which Clang reads a source as the compiler does.
Words parseFlags(const Flags &Given, const CompilerFacts &Facts);

/// The flags under which the kernels' C is optimised, and computes as the
/// user's text does.
Words kernelFlags(const Flags &Given, const CompilerFacts &Facts);

} // namespace stencilc::driver

#endif
