// Computing temporaries, such as fluxes, where they are used.
#ifndef STENCILC_PASSES_INLINESTAGES_H
#define STENCILC_PASSES_INLINESTAGES_H

#include "analysis/Liveness.h"

namespace stencilc::passes {

/// Inlines the stages just before a sweep into it, if it is the only reader of
/// their values and their arrays are dead afterwards:
///
///   f[i] = k * (u[i+1] - u[i]);     =>   v[i] = u[i] + (k * (u[i+1] - u[i]) -
///   v[i] = u[i] + (f[i] - f[i-1]);                      k * (u[i] - u[i-1]));
///
/// A sweep that would then read neighbours in the array that it updates stores
/// to the dead array instead, which is copied back. Live arrays and reductions
/// keep their bits. The dead arrays do not, and a value that nothing reads is
/// not computed, so raises no exception and sets no `errno`.
ir::Region inlineStages(ir::Region R, const analysis::Liveness &Live);

/// A quick test without isl: if it is false, `inlineStages` changes nothing.
bool mayInlineStages(const ir::Region &R);

} // namespace stencilc::passes

#endif
