// A step that every thread of an OpenMP team runs, and whose sweeps the team
// divides with `omp for`. The threads meet at the call site, and the region
// runs once for all of them. It stands for the run in which the team's first
// thread takes every iteration.
#ifndef STENCILC_FRONTEND_MODEL_SHAREDSTEPS_H
#define STENCILC_FRONTEND_MODEL_SHAREDSTEPS_H

#include "frontend/model/Model.h"

namespace stencilc::frontend {

/// Refuses a step that some threads of the team might not reach. For a chain no
/// other assumptions would help.
void checkTeamMeets(const Node &Code, const Assumptions &Assumed,
                    const Trace &Step);

/// Decides which of the version's assignments every thread makes, and refuses
/// those whose values differ from thread to thread. `IsSeen` says whether the
/// user's code may read a scalar, and `IsFromGrid` whether a value depends on
/// the arrays.
void shareAmongTeam(const Node &Code, const Assumptions &Assumed,
                    const Trace &Step, const std::function<bool(Expr)> &IsSeen,
                    const std::function<bool(Expr)> &IsFromGrid,
                    SymbolTable &Symbols, Version &Built);

} // namespace stencilc::frontend

#endif
