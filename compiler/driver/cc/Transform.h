// One source with a pragma, from its text to an object file.
#ifndef STENCILC_DRIVER_CC_TRANSFORM_H
#define STENCILC_DRIVER_CC_TRANSFORM_H

#include "driver/cc/Toolchain.h"

namespace stencilc::cc {

/// A quick look at the text alone, which errs towards yes.
bool mayHavePragma(const std::string &Path);

enum class Outcome {
  Compiled,
  AsWritten, ///< The caller is to compile the source unchanged.
  Failed,    ///< The errors have been printed.
};

struct Job {
  Words Compiler; ///< The program, and any words that belong to it.
  CompilerFacts Facts;
  const Command &Line;
  const Argument &Source;
  std::string Object; ///< To hold the user's code and the kernels.
  bool Strict = false;
};

Outcome transformAndCompile(const Job &Work, Scratch &Files);

/// Ends the output of -E, which is `Work.Object`, with the name and a hash of
/// each inlined file. A cache such as ccache then sees that they matter.
void appendInlinedFiles(const Job &Work, Scratch &Files);

} // namespace stencilc::cc

#endif
