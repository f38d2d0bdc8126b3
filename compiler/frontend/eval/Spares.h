// Storage that a step allocates. The call site keeps one spare block for each
// allocation of a step, and the allocation evaluates to that block. If the step
// frees it again, it is a temporary. If the step frees an older block instead,
// that one becomes the spare of the next step, which makes a rotation:
//
//   v = malloc(bytes);          sweep(u, spare);
//   sweep(u, v);          =>    next u = spare
//   free(u), u = v;             next spare = u
#ifndef STENCILC_FRONTEND_EVAL_SPARES_H
#define STENCILC_FRONTEND_EVAL_SPARES_H

#include "frontend/eval/Trace.h"

namespace stencilc::frontend {

/// Adds a spare to the trace, and returns the address of its variable. That has
/// the three pointers of a `std::vector`: see `stencilc_spare` in kernel.h.
Expr addSpare(Trace &Step, Expr Bytes, const Node &Allocation,
              SymbolTable &Symbols);
/// Notes that the step frees the block at this address.
void freeBlock(Trace &Step, Expr Block, const Node &Free, SymbolTable &Symbols);
/// The address of the block that stands for a local array, or null.
Expr spareFor(const Variable &Array, const Trace &Step, SymbolTable &Symbols);
/// Whether a variable is an array that is too long to follow as scalars.
bool needsSpare(const Variable &Local);

/// At the end of a step, gives each spare that the step has kept the block that
/// it has freed. Refuses a step that frees more or less than it allocates.
void settleSpares(Trace &Step, SymbolTable &Symbols);

} // namespace stencilc::frontend

#endif
