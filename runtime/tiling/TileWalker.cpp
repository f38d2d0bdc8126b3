#include "tiling/TileWalker.h"

namespace stencilc::tiling {

TileWalker::TileWalker(std::span<const TileDimension> Wavefronts,
                       size_t MostBoxes)
    : Wavefronts(Wavefronts) {
  for (size_t Depth = 0; Depth < std::max<size_t>(1, Wavefronts.size());
       ++Depth)
    Boxes[Depth].reserve(MostBoxes);
}

Range TileWalker::positionsAt(size_t Depth) const {
  if (Boxes[Depth].empty())
    return {};
  const TileDimension &Wavefront = Wavefronts[Depth];
  const int Axis = firstAxisOf(Wavefront.Plane);
  Int Lo = Unbounded, Hi = -Unbounded;
  for (const TileBox &Each : Boxes[Depth]) {
    const Int Offset = offsetOf(Wavefront.Plane, Each.Step, Each.Stage);
    Lo = std::min(Lo, Each.Points.lo[Axis] + Offset);
    Hi = std::max(Hi, Each.Points.hi[Axis] + Offset);
  }
  return {floorDiv(Lo - Wavefront.Origin, Wavefront.Span),
          ceilDiv(Hi - Wavefront.Origin, Wavefront.Span)};
}

/// A box goes to the share in which its middle point falls.
static void keepShare(std::vector<TileBox> &Boxes, int Share, int Shares) {
  double Total = 0, Before = 0;
  for (const TileBox &Each : Boxes)
    Total += pointsIn(Each.Points);
  size_t Kept = 0;
  for (const TileBox &Each : Boxes) {
    const double Points = pointsIn(Each.Points);
    const int Owner = (Before + Points / 2) / Total * Shares;
    Before += Points;
    if (std::min(Owner, Shares - 1) == Share)
      Boxes[Kept++] = Each;
  }
  Boxes.resize(Kept);
}

Int TileWalker::begin(int Share, int Shares) {
  const Range Positions = Wavefronts.empty() ? Range{0, 1} : positionsAt(0);
  FirstPosition = Positions.Lo;
  if (Shares > 1)
    keepShare(Boxes[0], Share, Shares);
  return Positions.size();
}

} // namespace stencilc::tiling
