// One source with a pragma, from its text to an object file.
#ifndef STENCILC_DRIVER_CC_TRANSFORM_H
#define STENCILC_DRIVER_CC_TRANSFORM_H

#include "driver/cc/Toolchain.h"

namespace stencilc::driver::cc {

constexpr const char *IgnoreOurPragmas = "-Wno-unknown-pragmas";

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
  bool Strict = false;
};

/// Sets `AwaitsLink` if a loop is to be looked at again when linking.
Outcome transformAndCompile(const Job &Work, bool &AwaitsLink, Scratch &Files);

/// Compiles the text and the kernels that stencilc has left in the folder.
Outcome compileHandedOver(const Job &Work, const std::filesystem::path &Folder,
                          Scratch &Files);

/// Says why a source's loops stay as written. `Details` is a compiler's output.
Outcome leaveAsWritten(const std::string &Source, bool Strict,
                       const std::string &Cause,
                       const std::string &Details = "");

/// Runs `ld -r`.
Captured mergeObjects(const Words &Compiler, const Command &Line,
                      const Words &Objects, const std::string &Output,
                      Scratch &Files);

/// Ends the output of -E, which is `Work.Object`, with the name and a hash of
/// each further file that stencilc reads. A cache such as ccache then sees that
/// they matter.
void appendFurtherInputs(const Job &Work, Scratch &Files);

} // namespace stencilc::driver::cc

#endif
