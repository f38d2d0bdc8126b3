#include "driver/cc/Notices.h"

#include "driver/Handover.h"

#include <llvm/Support/Process.h>

#include <iostream>

namespace stencilc::driver::cc {

Outcome leaveAsWritten(const std::string &Source, Reporting Wanted,
                       const Hindrance &Why, const std::string &Details) {
  if (Wanted.Strict || !Wanted.Quiet)
    std::cerr << Source + (Wanted.Strict ? ": error" : ": warning") +
                     ": stencils left as written: " + Why.Cause + '\n' +
                     (Wanted.Strict ? Details : firstErrorAsNote(Details)) +
                     Source + ": note: " + Why.Remedy + '\n';
  return Wanted.Strict ? Outcome::Failed : Outcome::AsWritten;
}

Hindrance stencilcCrashed() {
  return {"stencilc crashed", "please report this, with the source"};
}

Captured runStencilc(const Words &Line, const std::filesystem::path &Folder,
                     Scratch &Files) {
  if (llvm::sys::Process::StandardErrHasColors())
    writeFile(Folder / handover::Terminal, "");
  return captureErrors(Line, Files);
}

} // namespace stencilc::driver::cc
