// The catalogue of reasons to leave a loop as written.
#ifndef STENCILC_FRONTEND_SOURCE_REFUSALS_H
#define STENCILC_FRONTEND_SOURCE_REFUSALS_H

#include "ir/Diagnostic.h"

namespace stencilc::frontend {

/// A refusal with the remedy that the catalogue has for `Id`.
ir::RejectReason refusal(const std::string &Id, const ir::Location &Where,
                         const std::string &Cause);

/// Throws that refusal.
[[noreturn]] void refuse(const std::string &Id, const ir::Location &Where,
                         const std::string &Cause);

} // namespace stencilc::frontend

#endif
