// How a source is compiled, as the name of a symbol. Each object that
// stencil-cc makes defines its source's mark, and a loop that has inlined from
// that source tests for it.
#ifndef STENCILC_DRIVER_MARK_H
#define STENCILC_DRIVER_MARK_H

#include "driver/Scan.h"

namespace stencilc::driver {

/// A hash of the compiler, the text of the source and of its headers, the
/// macros, and the flags that could change the meaning. It covers no path.
std::string markOf(const Words &Compiler, const Command &Line,
                   const Argument &Source, const ScannedSource &Scanned,
                   Scratch &Files);

} // namespace stencilc::driver

#endif
