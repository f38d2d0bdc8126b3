#include "driver/Handover.h"

#include <llvm/ADT/StringExtras.h>

namespace stencilc::driver {

std::string firstErrorAsNote(const std::string &Output) {
  for (llvm::StringRef Line : llvm::split(Output, '\n')) {
    const auto [Location, Cause] = Line.split("error: ");
    if (!Cause.empty())
      return (Location.rsplit("fatal ").first + "note: " + Cause + "\n").str();
  }
  return Output;
}

} // namespace stencilc::driver
