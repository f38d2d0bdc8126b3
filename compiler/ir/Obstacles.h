// What can keep a loop from being optimised. Every `RejectReason` is made here,
// from the catalogue in Obstacles.def.
#ifndef STENCILC_IR_OBSTACLES_H
#define STENCILC_IR_OBSTACLES_H

#include "ir/Diagnostic.h"

namespace stencilc::ir {

enum class Obstacle : unsigned char {
#define OBSTACLE(Name, Id, Remedy) Name,
#include "ir/Obstacles.def"
};

/// A reason with the id and the remedy that the catalogue has for `Kind`.
RejectReason refusal(Obstacle Kind, const Location &Where,
                     const std::string &Cause);

} // namespace stencilc::ir

#endif
