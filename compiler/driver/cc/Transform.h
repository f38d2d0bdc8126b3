// One source with a pragma, from its text to an object file.
#ifndef STENCILC_DRIVER_CC_TRANSFORM_H
#define STENCILC_DRIVER_CC_TRANSFORM_H

#include "driver/cc/Toolchain.h"

#include <map>
#include <set>

namespace stencilc::driver::cc {

enum class Outcome {
  Compiled,
  AsWritten, ///< The caller is to compile the source unchanged.
  Failed,    ///< The errors have been printed.
};

struct Job {
  Words Compiler; ///< The program, and any words that belong to it.
  CompilerInfo Info;
  const Command &Line;
  const Argument &Source;
  std::string Object; ///< To hold the user's code and the kernels.
  Words Marks{};      ///< The marks that the object defines.
  bool Strict = false;
};

/// For each source's path, the functions to append to it that return the
/// addresses of its static variables. If they are missing from the program, a
/// loop in another file that needs them runs as written.
using Exports = std::map<std::string, std::set<std::string>>;

/// Adds to `NeededExports` what the source's loops need of other sources.
Outcome transformAndCompile(const Job &Work, Exports &NeededExports,
                            Scratch &Files);

/// Compiles a source with `Functions` at its end.
Outcome compileWithExports(const Job &Work,
                           const std::set<std::string> &Functions,
                           Scratch &Files);

/// Ends the output of -E, which is `Work.Object`, with the name and a hash of
/// each inlined file. A cache such as ccache then sees that they matter.
void appendInlinedFiles(const Job &Work, Scratch &Files);

} // namespace stencilc::driver::cc

#endif
