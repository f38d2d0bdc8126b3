// A source's mark is a symbol whose name is a hash of the source and of how it
// is compiled. Each object that stencil-cc makes defines its mark. A loop that
// has inlined a function from another source tests for that source's mark, and
// so runs optimised only if the program links the very code that was inlined.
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
