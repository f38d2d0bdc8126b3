// A first look at one statement, by evaluating it alone. It finds most barriers
// at a cost that does not depend on the statement's neighbours.
#ifndef STENCILC_FRONTEND_CHAINS_TRIAGE_H
#define STENCILC_FRONTEND_CHAINS_TRIAGE_H

#include "frontend/eval/Symbols.h"

namespace stencilc::frontend {

struct TriagedStatement {
  const Node *Code = nullptr;
  /// Set if no chain can hold the statement.
  std::optional<ir::RejectReason> Barrier{};
  /// The depth of its deepest loop nest that stores or reduces.
  size_t Rank = 0;
  /// How many of its loop nests have that depth.
  size_t Nests = 0;
  /// False if its only loops are short, or are copies under conditions as halo
  /// updates are. Such a statement may lie inside a chain, but ends none.
  bool MayGain = false;
  bool WasEvaluated = false;
  /// Why some of its branches were not, if any were not.
  std::optional<ir::RejectReason> SideExit{};
  bool IsOverPatches = false; ///< It holds a loop over separate grids.
  int64_t Cost = 0;           ///< What evaluating it took from the budget.
};

TriagedStatement triage(const Node &Statement, SymbolTable &Symbols,
                        int64_t &Budget);

} // namespace stencilc::frontend

#endif
