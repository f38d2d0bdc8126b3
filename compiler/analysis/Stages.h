// Simple questions about what a stage loads and stores.
#ifndef STENCILC_ANALYSIS_STAGES_H
#define STENCILC_ANALYSIS_STAGES_H

#include "ir/Region.h"

namespace stencilc::analysis {

/// Whether the stage visits every point of one box, the same in every step.
bool coversBox(const ir::Stage &S);
/// Whether the element has the coordinates of the point, and its time level.
bool isAtPoint(const ir::Access &Element);
/// Whether the stage covers a box and has one store, to its own point.
bool storesItsPoint(const ir::Stage &S);
bool storesTo(const ir::Stage &S, int Buffer);
bool loadsFrom(const std::vector<ir::Expr> &Roots, int Buffer);

} // namespace stencilc::analysis

#endif
