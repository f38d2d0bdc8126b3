#include "driver/Files.h"

#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include <filesystem>
#include <fstream>

namespace stencilc::driver {

namespace fs = std::filesystem;

std::optional<std::string> readFile(const std::string &Path) {
  const auto Buffer = llvm::MemoryBuffer::getFile(Path);
  if (!Buffer)
    return std::nullopt;
  return (*Buffer)->getBuffer().str();
}

void writeFile(const std::string &Path, const std::string &Text) {
  // Renaming would replace a device or a pipe, not write to it.
  std::error_code Ignored;
  if (fs::is_other(Path, Ignored)) {
    if (!(std::ofstream(Path) << Text << std::flush))
      throw FatalError("cannot write '" + Path + "'");
    return;
  }
  llvm::Error Failure = llvm::writeToOutput(Path, [&](llvm::raw_ostream &Out) {
    Out << Text;
    return llvm::Error::success();
  });
  if (Failure)
    throw FatalError("cannot write " + llvm::toString(std::move(Failure)));
}

std::string languageOf(const std::string &Path) {
  const fs::path Extension = fs::path(Path).extension();
  for (const char *Cxx : {".cc", ".cp", ".cxx", ".cpp", ".CPP", ".c++", ".C"})
    if (Extension == Cxx)
      return "c++";
  return Extension == ".c" ? "c" : "";
}

bool isSameFile(const std::string &A, const std::string &B) {
  if (A.empty() || B.empty())
    return false;
  std::error_code Ignored;
  return fs::equivalent(A, B, Ignored) ||
         fs::absolute(A).lexically_normal() ==
             fs::absolute(B).lexically_normal();
}

} // namespace stencilc::driver
