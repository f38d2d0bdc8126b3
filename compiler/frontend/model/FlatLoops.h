// Loops over a flat index become loops over rows and columns. The length of a
// row is the loop's stride, or what its counter is divided by, or how far away
// its neighbours are:
//
//   for k in [n, n m) by n     =>   for i in [0, m - 1), with k = n + n i
//   for k in [0, n m)          =>   for i in [0, m) for j in [0, n),
//     ... k % n ... u[k - n]          with k = n i + j
#ifndef STENCILC_FRONTEND_MODEL_FLATLOOPS_H
#define STENCILC_FRONTEND_MODEL_FLATLOOPS_H

#include "frontend/model/RegionContext.h"

namespace stencilc::frontend {

/// Splits the loops that run through many rows. A first or last row that is not
/// whole gets nests of its own.
void splitFlatLoops(std::vector<Nest> &Nests, RegionContext &Context);

/// Makes the loops that step a row at a time count rows. So too those that step
/// a cell of several channels, or whose subscripts divide by the stride.
void countRows(std::vector<Nest> &Nests, RegionContext &Context);

/// Splits the last loop, which runs over whole rows of these lengths, outermost
/// first, into a loop for each axis.
void splitIntoRows(Nest &Flat, const std::vector<Polynomial> &Lengths,
                   RegionContext &Context);

} // namespace stencilc::frontend

#endif
