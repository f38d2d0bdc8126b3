// One source with a pragma, from its text to an object file.
#ifndef STENCILC_DRIVER_CC_TRANSFORM_H
#define STENCILC_DRIVER_CC_TRANSFORM_H

#include "driver/Compiler.h"
#include "driver/cc/Notices.h"

namespace stencilc::driver::cc {

struct Job {
  Words Compiler; ///< The program, and any words that belong to it.
  CompilerInfo Info;
  const Command &Line;
  const Argument &Source;
  std::string Object; ///< To hold the user's code and the kernels.
  Reporting Wanted{};
  Words TextFlags{}; ///< Further flags for the user's text.
};

/// Sets `AwaitsLink` if a loop is to be looked at again when linking.
Outcome transformAndCompile(const Job &Work, bool &AwaitsLink, Scratch &Files);

/// Compiles the text and the kernels that stencilc has left in the folder. If
/// that works, it prints `Messages` before the compiler's own.
Outcome compileHandedOver(const Job &Work, const std::filesystem::path &Folder,
                          const std::string &Messages, Scratch &Files);

/// Ends the output of -E, which is `Work.Object`, with the name and a hash of
/// each further file that stencilc reads. A cache such as ccache then sees that
/// they matter.
void appendFurtherInputs(const Job &Work, Scratch &Files);

} // namespace stencilc::driver::cc

#endif
