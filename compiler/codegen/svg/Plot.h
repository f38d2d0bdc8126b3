// A picture of a region's tiles and their order.
#ifndef STENCILC_CODEGEN_SVG_PLOT_H
#define STENCILC_CODEGEN_SVG_PLOT_H

#include "plan/Plan.h"

namespace stencilc::codegen {

/// An SVG document with a panel for each plan's tilings, or for the one that is
/// forced. It is drawn from the tiling library's graph on a small grid.
std::string plotTiles(const std::vector<plan::Plan> &Plans);

} // namespace stencilc::codegen

#endif
