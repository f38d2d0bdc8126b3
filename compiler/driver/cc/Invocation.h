// One command of stencil-cc, once it has been read.
#ifndef STENCILC_DRIVER_CC_INVOCATION_H
#define STENCILC_DRIVER_CC_INVOCATION_H

#include "driver/Scan.h"
#include "driver/Settings.h"
#include "driver/cc/Notices.h"

#include <algorithm>
#include <map>

namespace stencilc::driver::cc {

constexpr const char *IgnoreOurPragmas = "-Wno-unknown-pragmas";

struct Invocation {
  Words Compiler; ///< The program, and any words that belong to it.
  Command Line;
  Settings Options{};
  /// By path: the C and C++ sources, and the text that only the compiler reads.
  std::map<std::string, ScannedSource> Scans{};

  const ScannedSource &scanOf(const Argument &Source) const {
    return Scans.at(Source.Text[0]);
  }
  /// Whether the argument is a source that may have a pragma.
  bool isMarked(const Argument &A) const {
    return A.Kind == ArgumentKind::Source && scanOf(A).MayHavePragma;
  }
  bool hasMarkedSource() const {
    return std::ranges::any_of(Line.Arguments,
                               [&](const Argument &A) { return isMarked(A); });
  }
  bool namesRuntime() const {
    return std::ranges::any_of(
        Scans, [](const auto &Entry) { return Entry.second.NamesRuntime; });
  }
  Reporting reporting() const { return {Options.Strict, Options.Quiet}; }

  /// Runs the compiler with the words that the user gave it.
  int runUnchanged(Scratch &Files) const {
    return run(Compiler + Line.Typed, Files);
  }
};

} // namespace stencilc::driver::cc

#endif
