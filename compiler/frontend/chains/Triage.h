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
  /// The depth of its deepest loop nest that stores or reduces, 0 if it stores
  /// only single elements, and none if it touches no array at all.
  std::optional<size_t> Rank{};
  /// How many of its loop nests have that depth.
  size_t Nests = 0;
};

TriagedStatement triage(const Node &Statement, SymbolTable &Symbols,
                        int64_t &Budget);

} // namespace stencilc::frontend

#endif
