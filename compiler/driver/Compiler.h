// Queries the user's compiler, and works out what a set of flags means to it.
#ifndef STENCILC_DRIVER_COMPILER_H
#define STENCILC_DRIVER_COMPILER_H

#include "driver/Flags.h"
#include "driver/Process.h"
#include "frontend/Dialect.h"

#include <map>

namespace stencilc::driver {

/// What has to be asked of the compiler, since it may be a cross compiler or a
/// wrapper such as mpicc. The default value stands for an unknown compiler.
struct CompilerInfo {
  enum class Family { Unknown, Gcc, Clang } Vendor = Family::Unknown;
  std::string Target;
  std::map<std::string, std::string> Macros; ///< The predefined ones.
  /// Flags that make Clang find the headers that this compiler finds.
  Words HeaderFlags;
  /// The flags that a wrapper around GCC adds to each command.
  Flags WrapperFlags;

  bool isClang() const { return Vendor == Family::Clang; }
  bool isGcc() const { return Vendor == Family::Gcc; }
};

CompilerInfo askCompiler(const Words &Compiler, const Command &Line,
                         const std::string &Language, Scratch &Files);

/// Whether the flags ask for any optimisation.
bool optimises(const Flags &Given);

frontend::Dialect dialectOf(const Flags &Given, const CompilerInfo &Info);

/// The flags under which Clang reads a source as the compiler does.
Words parseFlags(const Flags &Given, const CompilerInfo &Info);

/// The flags for compiling the kernel file: optimised, and with the same
/// floating-point semantics as the user's source.
Words kernelFlags(const Flags &Given, const CompilerInfo &Info);

} // namespace stencilc::driver

#endif
