#include "chain/Walker.h"

namespace stencilc::runtime::chain {

Walker::Walker(const Shape &Tiles, size_t MostParts) {
  for (int Axis = 0; Axis < MaxAxes; ++Axis)
    if (Axis != Tiles.Lead && Tiles.cuts(Axis))
      Levels.emplace_back(Level{Axis, Tiles.Tile[Axis]})
          .Clipped.reserve(MostParts);
  Levels.push_back({Tiles.Lead, Tiles.Tile[Tiles.Lead]});
  for (Level &Each : Levels)
    Each.Active.reserve(MostParts);
}

Range Walker::Level::tilesOf(const Part &P) const {
  const Range Times = rangeOf(P.Points, Axis) + P.Shift[Axis];
  const Int First = floorDiv(Times.Lo, Size);
  return {First, P.WholeAxes >> Axis & 1 ? First + 1 : ceilDiv(Times.Hi, Size)};
}

Box Walker::Level::clipTo(const Part &P, Int Tile) const {
  if (P.WholeAxes >> Axis & 1)
    return P.Points;
  return clipped(P.Points, Axis,
                 Range{Tile * Size, (Tile + 1) * Size} + -P.Shift[Axis]);
}

Int Walker::Level::activate(std::span<const Part> Parts, Int Tile) {
  Int Change = Unbounded;
  Active.clear();
  for (const Part &P : Parts) {
    const Range Tiles = tilesOf(P);
    if (Tiles.holds(Tile))
      Active.push_back(&P);
    if (Tile < Tiles.Hi)
      Change = std::min(Change, Tile < Tiles.Lo ? Tiles.Lo : Tiles.Hi);
  }
  return Change;
}

void Walker::walk(size_t Depth, std::span<const Part> Parts, Kernel Compute) {
  Level &Own = Levels[Depth];
  for (Int Tile = -Unbounded, Change; Tile < Unbounded; Tile = Change) {
    Change = Own.activate(Parts, Tile);
    for (; Tile < Change && !Own.Active.empty(); ++Tile) {
      if (Depth + 1 == Levels.size()) {
        for (const Part *P : Own.Active)
          Compute(P->Link, Own.clipTo(*P, Tile));
        continue;
      }
      Own.Clipped.clear();
      for (const Part *P : Own.Active)
        Own.Clipped.emplace_back(*P).Points = Own.clipTo(*P, Tile);
      walk(Depth + 1, Own.Clipped, Compute);
    }
  }
}

} // namespace stencilc::runtime::chain
