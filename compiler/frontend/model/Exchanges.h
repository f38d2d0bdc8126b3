// A step's calls of stencilc_slab_exchange, and exchanges of the user's own.
#ifndef STENCILC_FRONTEND_MODEL_EXCHANGES_H
#define STENCILC_FRONTEND_MODEL_EXCHANGES_H

#include "frontend/model/StageWriter.h"

#include <deque>

namespace stencilc::frontend {

bool hasExchanges(const Trace &Step);

/// Refuses a step that passes messages by itself, unless only some steps do.
void checkOwnExchanges(const Trace &Step, Recurrences &Time, Symbols &Table);

/// Adds the exchanges to the region, before its stages are built.
void translateExchanges(Modelling &With);

/// Whether an exchange comes between the two in the source.
bool isExchangeBetween(const Nest &Earlier, const Nest &Later,
                       const Trace &Step);

/// Gives each exchange its place among the stages, and keeps the stages that
/// only some ranks run inside the slab.
void placeExchanges(std::deque<StageWriter> &Stages, Modelling &With);

} // namespace stencilc::frontend

#endif
