// A command that links. The marked loops that need other files are optimised
// now, when it is known which definitions the program uses:
//
//   1. read the records in the objects and archives          LinkInputs.h
//   2. ask the linker which members of the archives it takes
//   3. let stencilc rewrite the sources that change          tool/Program.h
//   4. compile those again, and link them in place of the user's objects
#ifndef STENCILC_DRIVER_CC_LINK_H
#define STENCILC_DRIVER_CC_LINK_H

#include "driver/cc/Invocation.h"

namespace stencilc::driver::cc {

/// A command that needs nothing of ours is run just as it is. Returns the exit
/// status.
int linkProgram(const Invocation &Call, Scratch &Files);

} // namespace stencilc::driver::cc

#endif
