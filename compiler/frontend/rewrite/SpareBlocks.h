// The text by which a call site keeps its spare blocks: see eval/Spares.h, and
// `stencilc_spare` in stencilc/call_site.h.
#ifndef STENCILC_FRONTEND_REWRITE_SPAREBLOCKS_H
#define STENCILC_FRONTEND_REWRITE_SPAREBLOCKS_H

#include "frontend/model/Model.h"
#include "frontend/rewrite/Lines.h"
#include "frontend/rewrite/Spelling.h"

namespace stencilc::frontend {

/// Declares the spares of all versions, and adds to `Into` what they need.
Lines declareSpares(const CallSiteModel &CallSite, MarkedLoop &Into);
/// The tests that make a version's spares ready, or else fail.
Lines reserveSpares(const Version &Chosen, Speller &Names);

} // namespace stencilc::frontend

#endif
