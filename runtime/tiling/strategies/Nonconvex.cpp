// nonconvex: diamonds along the two diagonals of the quotients floor(x / r),
// for a star stencil of radius r (Khilkov, section 4). In the grid itself a
// step of a tile is a staircase, and so not convex. In three dimensions a
// wavefront runs along the rows.
#include "tiling/Strategy.h"

namespace stencilc::tiling {

static constexpr std::array<Normal, 4> Diagonals = {
    {{1, 1, 0}, {-1, -1, 0}, {1, -1, 0}, {-1, 1, 0}}};

static WhyNot checkNonconvex(const HyperplaneSet &Planes) {
  for (const Normal &Wanted : Diagonals)
    if (!Planes.find(Wanted))
      return MissingHyperplane{Wanted};
  return std::nullopt;
}

static void sizeNonconvex(const SizeRequest &Request, Configuration &C) {
  sizeTimeTiles(Request, C);
  C.Tile[2] = C.Tile[1];
  C.Wavefront = {};
}

static void cutNonconvex(TilingBuilder &Builder) {
  const HyperplaneSet &Planes = Builder.Space.Hyperplanes;
  const Hyperplane &First = *Planes.find(Diagonals[0]);
  const Int Span = ceilDiv(Builder.Sizes.Tile[1], divisorOf(First, 0));
  for (const Normal &Each : Diagonals)
    Builder.cut({*Planes.find(Each), Span, 1, Each[0] < 0});
  Builder.noteHeight(ceilDiv(Span, First.per_step));
  if (Planes.axes() == 3)
    Builder.runWavefront(2);
}

extern constexpr Strategy Nonconvex{
    .Name = "nonconvex",
    .Check = checkNonconvex,
    .LeadingAxis = [](const HyperplaneSet &) { return 0; },
    .ChooseSizes = sizeNonconvex,
    .Cut = cutNonconvex,
    .Needs = {.SeveralCacheLevels = true, .SeveralCores = true},
    .Cost = {.Overhead = 1.4},
    .Plot = {.Tile = {Unbounded, 32, 16, Unbounded}}};

} // namespace stencilc::tiling
