// The text that makes the user's loop drive the entries of a model.
#ifndef STENCILC_FRONTEND_REWRITE_CALLSITE_H
#define STENCILC_FRONTEND_REWRITE_CALLSITE_H

#include "frontend/Frontend.h"
#include "frontend/model/Model.h"

namespace stencilc::frontend {

/// Adds the model's regions and edits to `Into`. `Identity` tells this file and
/// its flags from others. Refuses a scalar that cannot be named where needed.
void addCallSite(const Model &Site, const std::string &Identity,
                 const std::vector<Declaration> &Locals, const Symbols &Table,
                 const ParsedFile &File, MarkedLoop &Into);

} // namespace stencilc::frontend

#endif
