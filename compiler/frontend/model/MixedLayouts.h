// An array that seems to be indexed with two sets of strides is often indexed
// with one in the source. The second then comes from the way in which a work
// array or a flat loop has been rewritten, which is what the user must be told.
#ifndef STENCILC_FRONTEND_MODEL_MIXEDLAYOUTS_H
#define STENCILC_FRONTEND_MODEL_MIXEDLAYOUTS_H

#include "frontend/eval/Trace.h"

namespace stencilc::frontend {

/// The cause in the source of a `MixedLayout` or `WideStencil` refusal, or else
/// that refusal.
ir::RejectReason explainMixedLayout(const ir::RejectReason &Why,
                                    const Trace &Step, SymbolTable &Symbols);

} // namespace stencilc::frontend

#endif
