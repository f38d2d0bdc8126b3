// The run-time checks of what every region assumes about its arrays.
#ifndef STENCILC_RUNTIME_CORE_GUARDS_H
#define STENCILC_RUNTIME_CORE_GUARDS_H

#include "core/Instance.h"

namespace stencilc::runtime {

/// Null if, over `Steps` steps, different coordinates of a written buffer are
/// different elements and no other buffer shares them. Otherwise one word for
/// the log. It adds to the block's `written_reads`.
const char *checkStorage(Instance &Inst, Int Steps);

} // namespace stencilc::runtime

#endif
