// The embedding in which a star stencil is convex (Khilkov, section 4).
#ifndef STENCILC_SCHEDULE_NONCONVEX_H
#define STENCILC_SCHEDULE_NONCONVEX_H

#include "schedule/Face.h"

namespace stencilc::schedule {

/// Splits each of the two outer coordinates into a quotient and a residue by
/// the stencil's reach along it. An arm of a star then moves one quotient by at
/// most 1, so the stencil is a convex cross of radius 1 in the quotients, and
/// the faces are the sides of its cone. In three dimensions rows stay whole.
ir::Result<std::vector<Face>>
findObliqueFaces(const ir::Region &R, const analysis::Dependences &Found);

} // namespace stencilc::schedule

#endif
