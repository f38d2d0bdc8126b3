// A divided loop has no call site of its own. This tells the runtime when it is
// entered and left, so that STENCILC_SUMMARY can list its chains under it, and
// the time between them.
#ifndef STENCILC_FRONTEND_REWRITE_LOOPTIMER_H
#define STENCILC_FRONTEND_REWRITE_LOOPTIMER_H

#include "frontend/Frontend.h"
#include "frontend/source/Tree.h"

namespace stencilc::frontend {

/// `Whole` is the loop's text, into which no jump may lead.
void addLoopTimer(const TextSite &Whole, const ParsedFile &File,
                  MarkedLoop &Into);

} // namespace stencilc::frontend

#endif
