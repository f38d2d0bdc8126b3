#include "core/Boundary.h"

namespace stencilc::runtime {

Range AffinePart::image() const {
  if (Points.empty())
    return {};
  const Int First = at(Points.Lo), Last = at(Points.Hi - 1);
  return {std::min(First, Last), std::max(First, Last) + 1};
}

std::array<AffinePart, 3> partsOf(const Index &At, Range Points) {
  const auto [Lo, Hi] = At.Bounds;
  const Int Offset = At.Offset;
  const Range Below = Points & Range{-Unbounded, Lo - Offset};
  const Range Above = Points & Range{std::max(Lo, Hi) - Offset, Unbounded};
  const AffinePart Within{Points & (At.Bounds + -Offset), 1, Offset};
  switch (static_cast<stencilc_boundary>(At.Rule)) {
  case STENCILC_CLAMPED:
    return {{{Below, 0, Lo}, Within, {Above, 0, Hi - 1}}};
  case STENCILC_PERIODIC:
    return {{{Below, 1, Offset + (Hi - Lo)},
             Within,
             {Above, 1, Offset - (Hi - Lo)}}};
  case STENCILC_MIRRORED:
    return {{{Below, -1, 2 * Lo - Offset},
             Within,
             {Above, -1, 2 * (Hi - 1) - Offset}}};
  case STENCILC_SYMMETRIC:
    return {{{Below, -1, 2 * Lo - 1 - Offset},
             Within,
             {Above, -1, 2 * Hi - 1 - Offset}}};
  case STENCILC_FIXED:
    return {{{}, {Points, 0, Lo}, {}}};
  case STENCILC_PLAIN:
    break;
  }
  return {{{}, {Points, 1, Offset}, {}}};
}

Range imageOf(const Index &At, Range Points) {
  Range Hull;
  for (const AffinePart &Part : partsOf(At, Points))
    Hull = hullOf(Hull, Part.image());
  return Hull;
}

Range displacementOf(const Index &At, Range Points) {
  if (At.Rule == STENCILC_PLAIN || At.Rule == STENCILC_PERIODIC)
    return {At.Offset, At.Offset + 1};
  Range Hull;
  for (AffinePart Part : partsOf(At, Points)) {
    --Part.Slope;
    Hull = hullOf(Hull, Part.image());
  }
  return Hull;
}

} // namespace stencilc::runtime
