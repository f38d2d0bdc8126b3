// Changes of a nest's counters. After a substitution, the integer arithmetic on
// the counters is brought to a normal form, so that terms which cancel are
// gone, and so are the divisions whose results the loops' ranges decide:
//
//   k := n i + j, with j in [0, n)      k - k / n * n   =>   j
//                                       k >= n          =>   i - 1 >= 0
#ifndef STENCILC_FRONTEND_MODEL_REINDEX_H
#define STENCILC_FRONTEND_MODEL_REINDEX_H

#include "frontend/model/Nests.h"

namespace stencilc::frontend {

/// A quotient or a remainder of integers, which may be spelt with `>>` or `&`.
struct Division {
  Expr Dividend = nullptr, Divisor = nullptr;
  bool IsRemainder = false;
};
std::optional<Division> divisionOf(Expr E);

/// `E` in normal form, for the points of the box. `Column` is the counter, if
/// any, that runs through whole rows of a flat index.
Expr normalForm(Expr E, const Box &Points, RegionBuilder &Builder,
                SymbolTable &Symbols, Expr Column = nullptr);

/// Applies `Change` to a nest's effect and to the bounds of its loops.
void rewriteNest(Nest &Changed, const std::function<Expr(Expr)> &Change,
                 RegionBuilder &Builder, SymbolTable &Symbols);

/// Replaces counters by values, all at once, and normalises the result. The
/// nest must already have the loops that the values refer to, and their bounds
/// are subject to the same replacement.
void reindex(Nest &Changed, const ExprMap &Values, RegionBuilder &Builder,
             SymbolTable &Symbols, Expr Column = nullptr);

/// Whether the effect, or a bound of a loop, depends on the counter.
bool usesCounter(const Nest &Source, Expr Counter, SymbolTable &Symbols);

/// An invariant, such as the end of the last block, as one of its sizes plus a
/// constant, if it is that for some sample values. A guard then confirms it.
Polynomial simplest(const Polynomial &Value, RegionBuilder &Builder,
                    SymbolTable &Symbols);

} // namespace stencilc::frontend

#endif
