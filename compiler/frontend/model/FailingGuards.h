// Finds the regions that could never run, since a check on entry fails for any
// grid worth optimising. They are refused with that cause instead:
//
//   for (j = 0; j < n; j++)            reads n + 1 elements of rows of n
//     v[i * n + j] = u[i * n + j - 1] + u[i * n + j];
#ifndef STENCILC_FRONTEND_MODEL_FAILINGGUARDS_H
#define STENCILC_FRONTEND_MODEL_FAILINGGUARDS_H

#include "frontend/model/Model.h"

namespace stencilc::frontend {

/// Why the version would always run as written, if it would. Optional stages
/// do not count, since a run may do without them.
std::optional<ir::RejectReason> whyNeverRuns(const Version &Built,
                                             const SymbolTable &Symbols);

/// Whether a guard of the version is sure to fail if some scalars have these
/// values.
bool failsUnder(const ExprMap &Equal, const Version &Built,
                SymbolTable &Symbols);

} // namespace stencilc::frontend

#endif
