#include "tiles/TileWalk.h"

namespace stencilc::runtime {

static int axisOf(const Cut &Front) {
  return Front.Face.per_axis[0] ? 0 : Front.Face.per_axis[1] ? 1 : 2;
}

/// The positions [first, last) of a front, whose face rises with its axis, that
/// the pieces meet.
static std::pair<Int, Int> positionsOf(const Cut &Front,
                                       const std::vector<Piece> &Pieces) {
  if (Pieces.empty())
    return {0, 0};
  const int Axis = axisOf(Front);
  Int Lo = Unbounded, Hi = -Unbounded;
  for (const Piece &P : Pieces) {
    const Int Moved = Front.Face.per_step * P.Step + Front.shift(P.Stage);
    Lo = std::min(Lo, P.Where.lo[Axis] + Moved);
    Hi = std::max(Hi, P.Where.hi[Axis] + Moved);
  }
  return {floorDiv(Lo - Front.Origin, Front.Span),
          ceilDiv(Hi - Front.Origin, Front.Span)};
}

/// Keeps one of `Slices` runs of consecutive pieces with about equal work.
static void keepSlice(std::vector<Piece> &Pieces, int Slice, int Slices) {
  double Total = 0, Before = 0;
  for (const Piece &P : Pieces)
    Total += pointsIn(P.Where);
  size_t Kept = 0;
  for (const Piece &P : Pieces) {
    const double Points = pointsIn(P.Where);
    const int Owner = (Before + Points / 2) / Total * Slices;
    Before += Points;
    if (std::min(Owner, Slices - 1) == Slice)
      Pieces[Kept++] = P;
  }
  Pieces.resize(Kept);
}

TileWalk::TileWalk(const Run &R, const stencilc_block &Block, const Tiling &T,
                   Int First, Int Count, int Thread)
    : R(R), Block(Block), T(T), First(First), Count(Count),
      Scratch(R.Scratch.of(Thread)) {
  for (size_t Depth = 0; Depth < std::max<size_t>(1, T.Fronts.size()); ++Depth)
    Pieces[Depth].reserve(mostPieces(R, T, Count));
}

Int TileWalk::begin(const TileIndex &Tile, int Slice) {
  listPieces(R, T, Tile, First, Count, Pieces[0]);
  const auto [Lo, Hi] = T.Fronts.empty() ? std::pair<Int, Int>(0, 1)
                                         : positionsOf(T.Fronts[0], Pieces[0]);
  FirstPosition = Lo;
  if (T.GroupSize > 1)
    keepSlice(Pieces[0], Slice, T.GroupSize);
  return Hi - Lo;
}

void TileWalk::runBlock(size_t Depth, Int Position) {
  if (T.Fronts.empty()) {
    for (const Piece &P : Pieces[0])
      runPiece(P);
    return;
  }
  const Cut &Front = T.Fronts[Depth];
  const int Axis = axisOf(Front);
  const Int Edge = Front.Origin + Position * Front.Span;
  const bool Innermost = Depth + 1 == T.Fronts.size();
  if (!Innermost)
    Pieces[Depth + 1].clear();
  for (const Piece &Whole : Pieces[Depth]) {
    const Int Lo =
        Edge - Front.Face.per_step * Whole.Step - Front.shift(Whole.Stage);
    if (Lo >= Whole.Where.hi[Axis] || Lo + Front.Span <= Whole.Where.lo[Axis])
      continue;
    Piece P = Whole;
    clip(P.Where, Axis, Lo, Lo + Front.Span);
    if (Innermost)
      runPiece(P);
    else
      Pieces[Depth + 1].push_back(P);
  }
  if (Innermost)
    return;
  const auto [Lo, Hi] = positionsOf(T.Fronts[Depth + 1], Pieces[Depth + 1]);
  for (Int Inner = Lo; Inner < Hi; ++Inner)
    runBlock(Depth + 1, Inner);
}

/// Rolls the piece up along each ring from `Axis` on, and computes it.
void TileWalk::runPiece(const Piece &P, int Axis) {
  while (Axis < MaxAxes && T.RingCut[Axis] < 0)
    ++Axis;
  if (Axis == MaxAxes)
    return runKernel(R, Block, *R.update(P.Stage),
                     {First + P.Step, P.Where, 0, nullptr, Scratch});
  const Box Domain = domainAt(R, P.Stage, First + P.Step);
  const Int Period = extentOf(R.Rings, Axis);
  for (Int Back =
           floorDiv(P.Where.lo[Axis] - R.Rings.lo[Axis], Period) * Period;
       P.Where.hi[Axis] - Back > R.Rings.lo[Axis]; Back += Period) {
    Piece Part = P;
    Part.Where.lo[Axis] -= Back;
    Part.Where.hi[Axis] -= Back;
    clip(Part.Where, Axis, Domain.lo[Axis], Domain.hi[Axis]);
    if (!isEmpty(Part.Where))
      runPiece(Part, Axis + 1);
  }
}

} // namespace stencilc::runtime
