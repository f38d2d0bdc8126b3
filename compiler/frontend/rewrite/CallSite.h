// The call site: the code that is added to the user's loop, so that it calls
// the entries of its regions and passes over the statements that they have run.
//
//   for (t = 0; t < steps; t++) {    for (t = 0; t < steps; t++) {
//                                      k = entry(parameters, exit_values);
//                               =>     if (k > 1) { t, u, v = ...; }
//     sweep(u, v);                     if (k == 0) { sweep(u, v); }
//     swap(u, v);                      swap(u, v);
//   }                                }
#ifndef STENCILC_FRONTEND_REWRITE_CALLSITE_H
#define STENCILC_FRONTEND_REWRITE_CALLSITE_H

#include "frontend/Frontend.h"
#include "frontend/model/Model.h"

namespace stencilc::frontend {

/// Adds the model's regions, and the text of its call site, to `Into`. `Locals`
/// are the names in scope round the loop. Returns why it cannot, if the call
/// site has no way to name some scalar; `Into` is then incomplete.
std::optional<ir::RejectReason>
addCallSite(const CallSiteModel &CallSite,
            const std::vector<Declaration> &Locals, const SymbolTable &Symbols,
            const ParsedFile &File, MarkedLoop &Into);

} // namespace stencilc::frontend

#endif
