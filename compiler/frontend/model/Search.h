// The search for a model of a marked loop. From the outside in, it tries:
//
//   1. the loop as a whole, and failing that each of its sweeps on its own;
//   2. three sets of limits on which short loops are unrolled;
//   3. attempts (Attempt.h), each under the assumptions that the last advised;
//   4. if one advises it, a version for each value of a scalar or a test.
#ifndef STENCILC_FRONTEND_MODEL_SEARCH_H
#define STENCILC_FRONTEND_MODEL_SEARCH_H

#include "frontend/model/Model.h"
#include "ir/PassDumps.h"

namespace stencilc::frontend {

/// The name under which each attempt's trace is dumped.
constexpr const char *EvaluatePass = "evaluate";

/// Says why a model's call site cannot be written, if it cannot.
using CallSiteCheck =
    std::function<std::optional<ir::RejectReason>(const CallSiteModel &)>;

LoopModel modelLoop(const Node &Loop, SymbolTable &Symbols,
                    const CallSiteCheck &CheckCallSite,
                    const ir::PassDumps &Dumps);

} // namespace stencilc::frontend

#endif
