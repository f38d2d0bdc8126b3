// Calls through a function pointer, and virtual calls. If the pointer does not
// change, the loop gets a version for each function that it may point to:
//
//   for (t...) step(u, v);   =>   a version where step == heat,
//                                 and one where step == wave
#ifndef STENCILC_FRONTEND_MODEL_DISPATCH_H
#define STENCILC_FRONTEND_MODEL_DISPATCH_H

#include "frontend/model/Advice.h"

namespace stencilc::frontend {

/// How to evaluate the step so that the first of its `IndirectCalls` is inlined
/// or left to the user's loop. Refuses if there is no such way.
Advice resolveIndirectCall(const Trace &Step, const Assumptions &Assumed,
                           SymbolTable &Symbols);

} // namespace stencilc::frontend

#endif
