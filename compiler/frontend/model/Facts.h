// Facts that are checked on entry. What the source does not prove about a step
// is guessed, and the step is modelled as if it held. Each guess becomes a
// guard, or the condition of a version:
//
//   which function a pointer holds      Dispatch.h
//   what a table of neighbours holds    IndexTables.h
//   which names mean one size           Sizes.h
//   which names mean the grid's ends    LoopEnds.h
//   which pointers mean one array       Facts.cpp
//
// Tables, sizes and arrays are guessed from a trial run of the code before the
// loop (SetUp.h).
#ifndef STENCILC_FRONTEND_MODEL_FACTS_H
#define STENCILC_FRONTEND_MODEL_FACTS_H

#include "frontend/model/Attempt.h"

namespace stencilc::frontend {

/// `modelTrace`, with the guesses that the step needs. It refuses a version
/// whose checks could never pass.
Outcome modelWithFacts(const Attempt &Current, const Trace &Step,
                       SymbolTable &Symbols);

} // namespace stencilc::frontend

#endif
