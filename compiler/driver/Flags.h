// The compiler flags that stencilc accepts, and what each one affects.
#ifndef STENCILC_DRIVER_FLAGS_H
#define STENCILC_DRIVER_FLAGS_H

#include "driver/Command.h"

#include <optional>

namespace stencilc::driver {

/// Which parts of the build a flag must be passed to, as a set of bits.
enum FlagUse : unsigned {
  ForParse = 1,   ///< Clang reads the source with it.
  ForKernels = 2, ///< The kernels are compiled with it.
  /// It changes the compiler's target, headers or language version.
  ForQuery = 4,
  /// It changes types or arithmetic, so inlined code must share it.
  ForInlining = 8,
  NamesHeaderFolder = 16, ///< It names a folder of headers.
  /// It asks for a file beside the object, or says what to call such files.
  WritesSideFile = 32,
};

struct Flag {
  Words Text; ///< Without any `-Wp,` or `-Xclang` in front.
  unsigned Uses = 0;
  /// Why loops must stay as written; empty if the flag is accepted.
  std::string NotApplicable{};

  const std::string &name() const { return Text[0]; }
};

using Flags = std::vector<Flag>;

Flag classify(const Words &Text);

/// The command's flags, in the order in which they take effect.
Flags flagsOf(const Command &Line);

/// The words of the flags that have one of the `Uses`.
Words wordsFor(const Flags &All, unsigned Uses);

/// The last flag that matches one of the patterns; empty if none does.
std::string lastOf(const Flags &All, std::string_view Patterns);

/// The reason why loops must stay as written, from the first unsupported flag
/// that no later flag overrides.
std::optional<std::string> firstUnsupportedFlag(const Flags &All);

/// The command's flags, but for those that ask for files beside the object.
/// They serve for a further run of the compiler, which must leave no trace.
Words flagsWithoutSideFiles(const Command &Line);

/// The path under the last of the flags' prefix maps that applies. `Kind` is
/// "debug" or "macro", and -ffile-prefix-map is of both kinds.
std::string mappedPath(const Words &Flags, const std::string &Kind,
                       const std::string &Path);

/// Why the marked loops of a whole source stay as written.
struct Hindrance {
  std::string Cause, Remedy;
};

/// Why the command can have no kernels at all, if it cannot.
std::optional<Hindrance> whyNoKernels(const Command &Line);

/// Whether the command leaves it to the user to name the standard libraries.
bool namesOwnLibraries(const Command &Line);

} // namespace stencilc::driver

#endif
