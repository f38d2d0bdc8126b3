// The search for a model of a time loop, or of a chain's statements (see
// chains/Chains.h). From the outside in, it tries:
//
//   1. three sets of limits on which short loops are unrolled;
//   2. attempts (Attempt.h), each under the assumptions that the last advised;
//   3. if one advises it, a version for each value of a scalar or a test.
#ifndef STENCILC_FRONTEND_MODEL_SEARCH_H
#define STENCILC_FRONTEND_MODEL_SEARCH_H

#include "frontend/model/Model.h"
#include "ir/PassDumps.h"

#include <array>
#include <span>

namespace stencilc::frontend {

/// The name under which each attempt's trace is dumped.
constexpr const char *EvaluatePass = "evaluate";

/// Says why a model's call site cannot be written, if it cannot.
using CallSiteCheck =
    std::function<std::optional<ir::RejectReason>(const CallSiteModel &)>;

/// The operations allowed for a marked loop as a whole; see eval/Budget.h.
constexpr int64_t WholeLoopBudget = 12'000'000;

/// The limits on unrolling that are tried, in order.
constexpr std::array<UnrollLimits, 3> Unrollings = {
    {{}, {32, 32, 64}, {2, 2, 2}}};

struct SearchContext {
  SymbolTable &Symbols;
  CallSiteCheck CheckCallSite;
  const ir::PassDumps &Dumps;
  int64_t &Budget; ///< The search subtracts what it uses.
  /// After so many versions have failed, no test's other outcome is tried.
  size_t MostFailedVersions = SIZE_MAX;
  /// Each says which pointers are equal in some runs, and gets its versions.
  std::span<const ExprMap> Aliases{};
  Waivers *Waived = nullptr; ///< See `Assumptions::Waived`.
};

using ModelOrRejection = std::variant<CallSiteModel, Rejection>;

/// `Statement` is a loop with its initialisation.
ModelOrRejection modelTimeLoop(const Node &Statement,
                               const SearchContext &Context);
/// Models `Code`, whose text is `Text`, as a region of one step.
ModelOrRejection modelStatements(const Node &Code, const TextSite &Text,
                                 const SearchContext &Context);

} // namespace stencilc::frontend

#endif
