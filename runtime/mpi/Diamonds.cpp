#include "mpi/Diamonds.h"

namespace stencilc::runtime::mpi {

static Face faceOf(const stencilc_hyperplane &Proved, int Stages) {
  Face F;
  if (Proved.shifts) {
    F.Slope = Proved.per_step;
    std::copy_n(Proved.shifts, Stages, F.Shift.begin());
  }
  return F;
}

Faces facesOf(const Run &R, int Axis) {
  const stencilc_region &Region = *R.Region;
  Faces Found{.Falling = faceOf(R.Falling[Axis], Region.stage_count)};
  for (int Each = 0; Each < Region.axes; ++Each)
    Found.Rising[Each] = faceOf(R.Rising[Each], Region.stage_count);
  return Found;
}

Diamonds predictDiamonds(const Chunk &Next, int Axis, const Cluster &Ranks) {
  const Run &R = Next.R;
  Diamonds D;
  if (Next.Asked.Forced == STENCILC_SWEEP || R.Region->convergence.stops ||
      !canTile(R, STENCILC_PARTIAL_DIAMOND) ||
      diamondAxis(R, STENCILC_PARTIAL_DIAMOND) != Axis)
    return D;
  // The ranks on a node share its last cache, as threads would.
  Request Asked = Next.Asked;
  Asked.Forced = STENCILC_PARTIAL_DIAMOND;
  Asked.Threads = Ranks.NodeThreads;
  Asked.Rough = false;
  // A first chunk may be short, and its sizes stay for those that follow.
  constexpr Int Typical = 64;
  const Int Steps = std::max(Next.Steps, std::min(Next.Limit, Typical));
  const Configuration Sizes = predict(R, Steps, Asked).Best;
  D.Height = ceilDiv(Sizes.Tile[0], 2);
  D.Spacing = ceilDiv(Sizes.Tile[1 + Axis], 2);
  for (const Cut &Front : makeTiling(R, Sizes).Fronts)
    for (int Each = 0; Each < MaxAxes; ++Each)
      if (Front.Face.per_axis[Each])
        D.Fronts[D.FrontCount++] = {Each, Front.Span};
  return D;
}

void fitDiamonds(Diamonds &D, const Faces &Along, int Axis, Int Reach,
                 Int Thinnest, bool SizeIsFixed) {
  const Face &Rising = Along.Rising[Axis], &Falling = Along.Falling;
  if (!D.Height || !Rising.Slope || !Falling.Slope) {
    D = {};
    return;
  }
  D.Along = Along;
  // A face stays legal if it is made steeper, and with one slope for both a
  // separator comes back to where it started.
  D.Slope = std::max(Rising.Slope, Falling.Slope);
  D.Margin = Reach + std::max(std::ranges::max(Rising.Shift),
                              std::ranges::max(Falling.Shift));
  auto HeightFor = [&](Int Tiles) {
    return floorDiv(Thinnest / Tiles - 2 * D.Margin - 1, D.Slope);
  };
  // With four tiles, a rank has one to compute while a zone is on its way.
  constexpr Int Low = 4;
  const Int Most = SizeIsFixed
                       ? HeightFor(2)
                       : std::min(HeightFor(2), std::max(Low, HeightFor(4)));
  D.Height = std::min({D.Height, std::max(1LL, D.Spacing / D.Slope), Most});
  // Lower diamonds would send more than sweeps do, and save little.
  if (D.Height < (SizeIsFixed ? 1 : 2)) {
    D = {};
    return;
  }
  D.Spacing = std::max(std::min(D.Spacing, Thinnest / 4),
                       D.swing() + std::ranges::max(Rising.Shift) +
                           std::ranges::max(Falling.Shift));
  const auto Lost = std::ranges::remove_if(
      D.Fronts.begin(), D.Fronts.begin() + D.FrontCount,
      [&](Diamonds::Front F) { return !Along.Rising[F.Axis].Slope; });
  D.FrontCount -= Lost.size();
}

Configuration configurationOf(const Diamonds &D, int Axis, int Threads) {
  Configuration C{D.Height ? STENCILC_PARTIAL_DIAMOND : STENCILC_SWEEP,
                  Threads};
  C.Tile[0] = std::max(1LL, 2 * D.Height);
  for (int Number = 0; Number < D.FrontCount; ++Number)
    C.Tile[1 + D.Fronts[Number].Axis] = D.Fronts[Number].Depth;
  if (D.Height)
    C.Tile[1 + Axis] = 2 * D.swing();
  return C;
}

} // namespace stencilc::runtime::mpi
