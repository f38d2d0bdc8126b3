// What --explain and --explain-all print after a loop's verdict.
#ifndef STENCILC_DRIVER_TOOL_EXPLANATION_H
#define STENCILC_DRIVER_TOOL_EXPLANATION_H

#include "driver/tool/Verdict.h"

namespace stencilc::driver {

/// A few lines: the stencil, its strategies, the predicted choice, and whether
/// FFTW is linked. For a divided loop, its largest chains.
void explainInBrief(const Verdict &V, const plan::AssumedRun &Run);

/// Remarks on every version of a loop or of a chain.
void explainInFull(const Loop &L, const plan::AssumedRun &Run);

/// Names a chain and what ends it, or says why a loop is divided into chains
/// and which nests they leave out.
void explainDivision(const Loop &L, const frontend::MarkedLoop &Marked);

} // namespace stencilc::driver

#endif
