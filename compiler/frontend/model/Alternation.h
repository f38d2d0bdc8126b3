// Sweeps that take turns, as when a splitting scheme reverses its order in
// every other step. A test that picks one step of a short cycle becomes a
// congruence, so that the dependences know which stages follow each other:
//
//   if (flip) A; else B;         stage A where 2 divides flip + Step + 1
//   flip = !flip;          =>    stage B where 2 divides flip + Step
#ifndef STENCILC_FRONTEND_MODEL_ALTERNATION_H
#define STENCILC_FRONTEND_MODEL_ALTERNATION_H

#include "frontend/model/IterationMap.h"

namespace stencilc::frontend {

/// Whether a resolved test holds in exactly one step of a short cycle.
bool takesTurns(Expr Test, SymbolTable &Symbols);

/// Moves such tests from the nests' conditions to their congruences, where they
/// hold for a whole loop of the source.
void takeTurns(std::vector<Nest> &Nests, const std::vector<IterationMap> &Maps,
               RegionContext &Context);

} // namespace stencilc::frontend

#endif
