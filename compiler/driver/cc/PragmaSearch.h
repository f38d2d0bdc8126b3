// Whether a source needs stencilc at all, found without starting a compiler.
#ifndef STENCILC_DRIVER_CC_PRAGMASEARCH_H
#define STENCILC_DRIVER_CC_PRAGMASEARCH_H

#include "driver/cc/Command.h"

namespace stencilc::cc {

/// Looks at the text of the source, and of the headers that it names beside it
/// or in the command's -I folders. It ignores `#if`, so it errs towards yes.
bool mayHavePragma(const std::string &Path, const Command &Line);

} // namespace stencilc::cc

#endif
