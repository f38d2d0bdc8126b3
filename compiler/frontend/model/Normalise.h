// Brings the nests of a step to one form, whichever way their loops were spelt:
// a loop for each axis, over a box. These passes do it, in this order:
//
//   ExtraComponents.h  an empty loop over further fields is dropped
//   FlatLoops.h        a flat index becomes rows and columns
//   Blocks.h           blocks and the points within them become one loop
//   Pieces.h           a loop is cut, where its points do different things
//   RowEnds.h          the ends of rows are peeled, if accesses go round them
//   Nests.h            strides and tests become congruences and bounds
//
// Each keeps the set of iterations, and either keeps their order or marks the
// nest. Stages.cpp then checks that no dependence is broken.
#ifndef STENCILC_FRONTEND_MODEL_NORMALISE_H
#define STENCILC_FRONTEND_MODEL_NORMALISE_H

#include "frontend/model/RegionContext.h"

namespace stencilc::frontend {

void normaliseNests(std::vector<Nest> &Nests, RegionContext &Context);

/// Makes the guards and refusals that follow those of this nest.
void enterNest(const Nest &Entered, RegionContext &Context);

/// Calls `Change` for each loop, outermost first, with the nests that share it
/// and with its depth. It may replace those nests by others.
void forEachLoop(
    std::vector<Nest> &Nests,
    const std::function<void(std::vector<Nest> &, size_t)> &Change);

/// Replaces the nests by a copy of them all for each of `Count` pieces, which
/// share no iteration. `Restrict` is given each copy, with its piece. A copy is
/// dropped if one of its tests has become false.
void copyForPieces(std::vector<Nest> &Sharing, size_t Count,
                   RegionContext &Context,
                   const std::function<void(Nest &, size_t)> &Restrict);

/// Whether a shared loop is a fixed range, and no `memmove`.
bool mayBeCut(const std::vector<Nest> &Sharing, size_t Depth,
              SymbolTable &Symbols);

/// Replaces a shared loop by successive loops, which meet at the cuts. Those
/// must rise, and lie within its range. Pieces are numbered from the low end.
void cutLoop(std::vector<Nest> &Sharing, size_t Depth,
             const std::vector<Polynomial> &Cuts, RegionContext &Context,
             const std::function<void(Nest &, size_t)> &Restrict);

/// The distinct addresses that a nest stores to and reads, those of rows in
/// tables too. They ignore wrapping round, so may only guide a choice.
std::vector<Polynomial> addressesOf(const Nest &Source, SymbolTable &Symbols);

/// Whether the subscript of a grid divides the counter by the loop's stride.
bool dividesByStride(const std::vector<Nest> &Sharing, size_t Depth,
                     RegionContext &Context);

} // namespace stencilc::frontend

#endif
