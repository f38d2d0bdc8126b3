// When host code may access the arrays between two calls of the entry: never,
// only at synchronisation points, or in every step. While it does not, the grid
// can stay distributed over MPI ranks.
#ifndef STENCILC_FRONTEND_MODEL_HOSTACCESS_H
#define STENCILC_FRONTEND_MODEL_HOSTACCESS_H

#include "frontend/model/Recurrences.h"

namespace stencilc::frontend {

/// `IsReplaced` says for each statement whether the entry does its work.
ir::HostAccess findHostAccess(const Node &Code, const Trace &Step,
                              const std::vector<bool> &IsReplaced,
                              Recurrences &Evolution);

} // namespace stencilc::frontend

#endif
