// stencilc --link: the marked loops of a whole program.
//
// A loop that needs other files is analysed with the definitions that the
// program links. It may name functions of those files whose bodies hold chains,
// and these may name yet more, so sources are analysed until none has new
// callees. A source then changes if it has such call sites, or if a call site
// elsewhere needs the address of one of its static variables.
#ifndef STENCILC_DRIVER_TOOL_PROGRAM_H
#define STENCILC_DRIVER_TOOL_PROGRAM_H

#include "driver/Settings.h"

namespace stencilc::driver {

/// `Options` are those of the link command. Hands over each source that
/// changes, and returns whether there was no error.
bool optimizeProgram(const Settings &Options);

} // namespace stencilc::driver

#endif
