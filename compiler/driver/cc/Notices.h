// What stencil-cc itself says of a source's loops. Each loop is to get one
// verdict, so stencilc's are held back until its text has compiled.
#ifndef STENCILC_DRIVER_CC_NOTICES_H
#define STENCILC_DRIVER_CC_NOTICES_H

#include "driver/Flags.h"
#include "driver/Process.h"

namespace stencilc::driver::cc {

enum class Outcome {
  Compiled,
  AsWritten, ///< The caller is to compile the source unchanged.
  Failed,    ///< The errors have been printed.
};

/// What the user wants to hear of a loop that stays as written.
struct Reporting {
  bool Strict = false; ///< It is an error.
  bool Quiet = false;  ///< Nothing, unless it is an error.
};

/// Says why a source's loops stay as written. `Details` is a compiler's output.
Outcome leaveAsWritten(const std::string &Source, Reporting Wanted,
                       const Hindrance &Why, const std::string &Details = "");

Hindrance stencilcCrashed();

/// Runs stencilc, and returns its messages instead of printing them. `Folder`
/// is that of its --handover.
Captured runStencilc(const Words &Line, const std::filesystem::path &Folder,
                     Scratch &Files);

} // namespace stencilc::driver::cc

#endif
