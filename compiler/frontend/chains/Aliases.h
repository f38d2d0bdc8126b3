// Parameters that some call gives the same array. A region's buffers must not
// overlap, so a chain in the function needs a version for that call:
//
//   stage(u, u, trial);        base == from
//   stage(u, trial, trial);    from == to
#ifndef STENCILC_FRONTEND_CHAINS_ALIASES_H
#define STENCILC_FRONTEND_CHAINS_ALIASES_H

#include "frontend/eval/Symbols.h"

namespace stencilc::frontend {

/// Maps a parameter to an earlier one with the same value.
using SameParameters = std::map<const Variable *, const Variable *>;

class AliasFinder {
public:
  /// Follows the calls in `Code` and in its callees, which are lowered already.
  void addCalls(const Node &Code, const SameParameters &Same = {});

  /// The ways in which `Callee` is called with equal pointers, most equal
  /// first, in terms of the scalars of `Body`, which is its text with sites.
  std::vector<ExprMap> equalitiesIn(const Function &Callee, const Node &Body,
                                    SymbolTable &Symbols) const;

private:
  std::map<const Function *, std::vector<SameParameters>> Calls;
};

} // namespace stencilc::frontend

#endif
