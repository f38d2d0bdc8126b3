// Chains between barriers. A time loop that cannot be one region is divided
// into the longest runs of statements that can, each a region of one step:
//
//   fluxes(u, f); rates(f, r);      a chain
//   exchange(r);                    a barrier: its body is searched in turn
//   for (k = 0; k < n; k++)         an inner iteration, with time tiles
//     relax(p, r);
//
// A statement that no chain holds is searched inside, down to the bodies of the
// functions that it may call. A call site there assumes nothing of the caller,
// so a function is searched only once.
#ifndef STENCILC_FRONTEND_CHAINS_CHAINS_H
#define STENCILC_FRONTEND_CHAINS_CHAINS_H

#include "frontend/chains/Aliases.h"
#include "frontend/chains/Runs.h"
#include "frontend/chains/Survey.h"

namespace stencilc::frontend {

/// Whether to look for chains in a loop that has been refused.
bool mayDivide(const Node &Code, const MarkedLoop &Loop);

class ChainSearch {
public:
  /// If another source defines the function, notes it in `ParsedFile::Callees`
  /// and returns it.
  using Referral =
      std::function<std::optional<ForeignFunction>(const Function &)>;

  /// `Marked` is the text of the file's marked loops, which no chain may hold.
  ChainSearch(const Request &Input, ParsedFile &File, std::vector<Span> Marked,
              CallSitePlacer Placer, Referral Refer);

  /// Appends the chains of the file's last loop, which has been refused. If it
  /// has any, here or perhaps in other sources, the refusal becomes its
  /// `Split`. For a loop that has a region but may never run it, the chains are
  /// a fallback.
  void divide(const SourceLoop &Lowered);
  /// Appends an entry for a function that another source's loop calls, and its
  /// chains, if it has any.
  void searchCallee(Function &Callee, const std::string &LinkName);

private:
  void findChains(const std::function<void()> &Search);
  void searchList(std::span<const Node *const> Statements, const Place &At,
                  bool MayDeclare);
  void searchStatement(const Node &Statement, const Place &At);
  void searchParts(const Node &Statement, const Place &At);
  void searchInside(const TriagedStatement &Statement, const Place &At);
  void descend(const Node &Code, const Place &At);
  void searchCalls(const Node &Code, const Place &At);
  bool searchTeam(const Node &Parallel, const Place &At);
  void searchBody(Function &Callee, const Place &At);
  bool addInnerLoop(const Node &Statement, const Place &At);
  void add(Chain New);
  bool holdsMarkedLoop(const Node &Statement) const;

  ParsedFile &File;
  std::vector<Span> Marked;
  Referral Refer;
  RunFinder Runs;
  Survey Nesting;
  AliasFinder Aliases;
  /// What the search of a loop, or of one function and its callees, has found.
  struct Findings {
    std::set<size_t> Chains; ///< Indices in `ParsedFile::Loops`.
    bool CombinesCells = false;
    int Referrals = 0; ///< The calls that it has passed on to other sources.
    std::set<ForeignFunction> Callees; ///< The functions of those calls.
    void add(const Findings &Other);
  };
  Findings Found;
  std::vector<ir::RejectReason> Unmodelled;
  /// By the place of a function's definition.
  std::map<std::string, Findings> Searched;
};

} // namespace stencilc::frontend

#endif
