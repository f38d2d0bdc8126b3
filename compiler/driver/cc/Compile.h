// A command that compiles and does not link a program, such as `-c` or `-r`.
#ifndef STENCILC_DRIVER_CC_COMPILE_H
#define STENCILC_DRIVER_CC_COMPILE_H

#include "driver/cc/Invocation.h"

namespace stencilc::driver::cc {

/// Each object gains a record of how it was compiled. Returns the exit status.
int compileSources(const Invocation &Call, Scratch &Files);

} // namespace stencilc::driver::cc

#endif
