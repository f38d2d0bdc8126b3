// The longest run of statements, from a given one, that makes a good region.
// Its length is found by doubling and then by bisection, so a run of n sweeps
// costs O(n log n).
#ifndef STENCILC_FRONTEND_CHAINS_RUNS_H
#define STENCILC_FRONTEND_CHAINS_RUNS_H

#include "frontend/Frontend.h"
#include "frontend/chains/Triage.h"
#include "frontend/chains/Worth.h"

#include <span>

namespace stencilc::frontend {

/// Adds to a loop the call site of `Code`, or says why it cannot be written.
using CallSitePlacer = std::function<std::optional<ir::RejectReason>(
    const Node &Code, const CallSiteModel &, const SourceLoop &Text,
    const SymbolTable &, MarkedLoop &Into)>;

/// Where in the program the search is.
struct Place {
  const SourceLoop *Text = nullptr; ///< The marked loop, or a function's body.
  SymbolTable *Symbols = nullptr;
  std::vector<Clause> Clauses{};
  SingleAxis Guess = SingleAxis::MayBeEdge;
  /// See `ir::Region::HostMayStop` and `CalleeMayStop`.
  bool HostMayStop = false, CalleeMayStop = false;
  /// The code runs as written only when a longer chain round it has not run.
  /// Its own chains should then not depend on the same luck.
  bool IsFallback = false;
  std::vector<ExprMap> Aliases{}; ///< See Aliases.h.
};

struct Chain {
  CallSiteModel Model;
  MarkedLoop Loop{}; ///< Without regions if the chain is not worth a call site.
  size_t Statements = 1;
};

using ChainOrReason = std::variant<Chain, ir::RejectReason>;

class RunFinder {
public:
  RunFinder(const Request &Input, const ParsedFile &File, CallSitePlacer Placer)
      : Input(Input), File(File), Placer(std::move(Placer)) {}

  /// As in Triage.h, within the budget.
  TriagedStatement triage(const Node &Statement, const Place &At);
  /// The chain that starts with the first of `Statements`, which may
  /// gain. They hold no barrier. `TriesAll` says that all may well fit.
  ChainOrReason longestRun(std::span<const TriagedStatement> Statements,
                           const Place &At, bool TriesAll);
  /// `Statement` is a loop with its initialisation.
  ChainOrReason timeLoop(const Node &Statement, const Place &At);

  /// The operations that are left for the search; see eval/Budget.h.
  int64_t Budget = 0;

private:
  ChainOrReason model(std::span<const TriagedStatement> Run, const Place &At);
  ChainOrReason review(const Node &Code, Chain Modelled, const Place &At);

  const Request &Input;
  const ParsedFile &File;
  CallSitePlacer Placer;
};

/// The text that a chain must enclose if it starts or ends with the statement.
const std::optional<TextSite> &extentOf(const Node &Statement);

} // namespace stencilc::frontend

#endif
