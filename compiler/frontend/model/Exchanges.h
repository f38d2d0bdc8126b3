// Halo exchanges in a program that uses MPI itself. Each call of
// stencilc_slab_exchange becomes an ir::Exchange between two stages, which lets
// the runtime tile across ranks. Messages that the user's own code passes
// cannot be tiled across.
#ifndef STENCILC_FRONTEND_MODEL_EXCHANGES_H
#define STENCILC_FRONTEND_MODEL_EXCHANGES_H

#include "frontend/model/StageWriter.h"

#include <deque>

namespace stencilc::frontend {

bool hasExchanges(const Trace &Step);

/// Refuses a step that passes messages by itself, unless only some steps do, or
/// one option turns them all off, as `if (ranks > 1)` does. Returns assumptions
/// under which that option is off, if these are not such.
std::optional<Assumptions> checkOwnExchanges(const Trace &Step,
                                             Recurrences &Evolution,
                                             const Assumptions &Assumed,
                                             SymbolTable &Symbols);

/// Adds the exchanges to the region, before its stages are built.
void translateExchanges(RegionContext &Context);

/// Whether an exchange comes between the two in the source.
bool isExchangeBetween(const Nest &Earlier, const Nest &Later,
                       const Trace &Step);

/// Gives each exchange its place among the stages, and keeps the stages that
/// only some ranks run inside the slab.
void placeExchanges(std::deque<StageWriter> &Stages, RegionContext &Context);

} // namespace stencilc::frontend

#endif
