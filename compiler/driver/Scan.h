// A quick look at a source and its headers, without starting a compiler. It
// ignores `#if`, so it reads more headers than the compiler does.
#ifndef STENCILC_DRIVER_SCAN_H
#define STENCILC_DRIVER_SCAN_H

#include "driver/Flags.h"
#include "driver/Process.h"

#include <set>

namespace stencilc::driver {

struct ScannedFile {
  std::string Path;
  std::string Text;
  bool IsSystem = false;
};

struct ScannedSource {
  /// The source, and the headers beside it or in the folders that the flags and
  /// the environment name. Empty if the source is not a regular file.
  std::vector<ScannedFile> Files;
  bool MayHavePragma = false;
  /// Whether it names our headers or functions, as a generated file does.
  bool NamesRuntime = false;
  /// Whether its meaning lies in compiled files too: it is a C++ module unit,
  /// or starts with a header that GCC has precompiled.
  bool UsesCompiledInput = false;
  /// A macro names some header, so `Files` may lack it.
  bool HasComputedInclude = false;
};

ScannedSource scan(const std::string &Path, const Flags &Given);

/// The real paths of `Source` and of the headers that it includes, but for the
/// system's. `Preprocessor` is a compiler with its flags.
std::set<std::string> filesRead(const Words &Preprocessor,
                                const Argument &Source, Scratch &Files);

} // namespace stencilc::driver

#endif
