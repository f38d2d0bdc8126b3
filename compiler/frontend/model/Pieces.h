// Index-set splitting. Where the points of one loop access different arrays, or
// one array at different offsets, the loop becomes a piece for each kind:
//
//   for j in [0, n)                       for j in [0, w)
//     u[j] += j < w ? d + psi[j] : d  =>    u[j] += d + psi[j]
//                                         for j in [w, n)
//                                           u[j] += d
//
// A thin array's footprint is then only its own elements.
#ifndef STENCILC_FRONTEND_MODEL_PIECES_H
#define STENCILC_FRONTEND_MODEL_PIECES_H

#include "frontend/model/RegionContext.h"

namespace stencilc::frontend {

/// A pointer that stands for the array, or the rotating arrays, at an address.
/// It may be null, and may only guide a choice.
Expr arrayAt(Expr Address, SymbolTable &Symbols);

/// The addresses in a nest that lie in arrays which the step writes.
std::vector<Expr> gridAddressesOf(const Nest &Source, RegionContext &Context);

/// Separates even rows from odd ones, where subscripts or bounds depend on
/// that, as they do with red and black points in separate arrays.
void splitByParity(std::vector<Nest> &Nests, RegionContext &Context);

/// Cuts loops where a test of the counter changes, if some array is read only
/// under that test.
void cutAtTests(std::vector<Nest> &Nests, RegionContext &Context);

/// Turns a test such as `j < v.cols` into a bound, if a loop accesses some
/// array only under that test.
void boundByTests(std::vector<Nest> &Nests, RegionContext &Context);

} // namespace stencilc::frontend

#endif
