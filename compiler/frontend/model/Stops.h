// When the entry hands control back to the user's loop.
#ifndef STENCILC_FRONTEND_MODEL_STOPS_H
#define STENCILC_FRONTEND_MODEL_STOPS_H

#include "frontend/model/StageWriter.h"

namespace stencilc::frontend {

/// Gives the region its count of steps and its pauses, and returns the halts
/// that come after a step's stages. `Skipped` says which units the entry does.
std::vector<const Halt *>
addStops(const Node &Code, const std::vector<bool> &Skipped, Modelling &With);

} // namespace stencilc::frontend

#endif
