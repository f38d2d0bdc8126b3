// Checks the contracts that Region.h states.
#ifndef STENCILC_IR_VERIFIER_H
#define STENCILC_IR_VERIFIER_H

#include "ir/Region.h"

namespace stencilc::ir {

/// The first contract that the region breaks. That is a fault in the pass that
/// made it, and the loop is then left as written.
std::optional<NotApplicable> verify(const Region &R);

} // namespace stencilc::ir

#endif
