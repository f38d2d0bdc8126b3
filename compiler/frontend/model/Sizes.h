// Sizes and offsets that have two names. Subscripts can be taken apart only if
// they use one, so the other is replaced, and a guard checks that it may be:
//
//   up = s->pitch;                   u[i * s->pitch + j - up]   =>  u[i-1][j]
//   size = n * (n + 2);              for (k = 0; k < size; k++) =>  whole rows
//   int cx[] = {0, 1, -1};           f[x + cx[2]]               =>  f[x-1]
#ifndef STENCILC_FRONTEND_MODEL_SIZES_H
#define STENCILC_FRONTEND_MODEL_SIZES_H

#include "frontend/eval/SetUp.h"
#include "frontend/model/Recurrences.h"

namespace stencilc::frontend {

/// Sums and products of 64 bits multiplied out, with all else as atoms. None if
/// it has so many terms that it is no size.
std::optional<Polynomial> multipliedOut(Expr Formula);

/// The invariant integers in the step's subscripts, bounds and tests of its
/// counters.
ExprSet sizesOf(const Trace &Step, Recurrences &Evolution,
                SymbolTable &Symbols);

/// Adds the assumption that one of those has a value, which a guard will check.
void assumeEqual(Expr Scalar, const Polynomial &Value, Assumptions &Into);

/// Assumptions that express some of those by the others, as the code before the
/// loop does, if it can be followed; or none if there is nothing to add.
std::optional<Assumptions> relateSizes(const Trace &Step,
                                       Recurrences &Evolution,
                                       const Assumptions &Assumed,
                                       const SetUp *Before,
                                       SymbolTable &Symbols);

/// Whether a region shows what unrelated sizes lead to: an array that is taken
/// for several, an edge whose place is unknown, or a guard on two sizes.
bool mayHaveHiddenRelations(const ir::Region &R);

} // namespace stencilc::frontend

#endif
