// Whole files in and out, and the error that ends a program.
#ifndef STENCILC_DRIVER_FILES_H
#define STENCILC_DRIVER_FILES_H

#include <optional>
#include <stdexcept>
#include <string>

namespace stencilc::driver {

/// `main` prints it after the program's name, and fails.
struct FatalError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::optional<std::string> readFile(const std::string &Path);

/// Replaces the file in one step, so that it is never seen half written. "-" is
/// standard output.
void writeFile(const std::string &Path, const std::string &Text);

/// "c" or "c++", going by the name's extension; empty for any other.
std::string languageOf(const std::string &Path);

bool isSameFile(const std::string &A, const std::string &B);

} // namespace stencilc::driver

#endif
