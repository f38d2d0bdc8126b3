#include "driver/tool/Messages.h"

#include <llvm/Support/WithColor.h>
#include <llvm/Support/raw_ostream.h>

namespace stencilc::driver {

static bool IsColorForced = false;

bool messagesHaveColor() { return IsColorForced || llvm::errs().has_colors(); }

void forceColor() {
  IsColorForced = true;
  llvm::errs().enable_colors(true);
  llvm::WithColor::setAutoDetectFunction(
      [](const llvm::raw_ostream &) { return true; });
}

void say(Severity Level, const ir::Location &Where, const std::string &Text) {
  std::string Place = Where.File;
  for (unsigned Number : {Where.Line, Where.Column})
    if (Number)
      Place += ":" + std::to_string(Number);
  using Starter =
      llvm::raw_ostream &(llvm::raw_ostream &, llvm::StringRef, bool);
  constexpr Starter *Start[] = {llvm::WithColor::error,
                                llvm::WithColor::warning, llvm::WithColor::note,
                                llvm::WithColor::remark};
  Start[static_cast<int>(Level)](llvm::errs(), Place, /*DisableColors=*/false)
      << Text << '\n';
}

void sayMore(const std::string &Text) { llvm::errs() << "  " << Text << '\n'; }

std::string withId(const ir::RejectReason &Why) {
  return Why.Cause + " [" + Why.Id + "]";
}

} // namespace stencilc::driver
