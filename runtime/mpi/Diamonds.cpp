#include "mpi/Diamonds.h"

namespace stencilc::runtime::mpi {

static Face faceOf(const tiling::Hyperplane *Proved, int Stages) {
  Face F{Proved ? Proved->per_step : 0};
  for (int Stage = 0; Proved && Stage < Stages; ++Stage)
    F.Shift[Stage] = tiling::shiftOf(*Proved, Stage);
  return F;
}

Faces facesOf(const Instance &Inst, int Axis) {
  const tiling::HyperplaneSet &Planes = Inst.Space.Hyperplanes;
  const int Stages = Inst.Region->stage_count;
  Faces Found{.Falling = faceOf(Planes.backward(Axis), Stages)};
  for (int Each = 0; Each < Planes.axes(); ++Each)
    Found.Rising[Each] = faceOf(Planes.forward(Each), Stages);
  return Found;
}

Diamonds predictDiamonds(const Batch &Next, int Axis, const Cluster &Ranks) {
  const Instance &Inst = Next.Inst;
  Diamonds D;
  if (Next.Asked.Forced == &tiling::Sweep || Inst.Region->convergence.stops ||
      !canRun(Inst, tiling::distributedStrategy()) || diamondAxis(Inst) != Axis)
    return D;
  // The ranks on a node share its last cache, as threads would.
  Request Asked = Next.Asked;
  Asked.Forced = &tiling::distributedStrategy();
  Asked.Threads = Ranks.NodeThreads;
  Asked.Rough = false;
  // A first chunk may be short, and its sizes stay for those that follow.
  constexpr Int Typical = 64;
  const Int Steps = std::max(Next.Steps, std::min(Next.Limit, Typical));
  const Configuration Sizes = predict(Inst, Steps, Asked).Best;
  D.Height = ceilDiv(Sizes.Tile[0], 2);
  D.Spacing = ceilDiv(Sizes.Tile[1 + Axis], 2);
  for (const tiling::TileDimension &Wavefront :
       makeTiling(Inst.Space, Sizes).Wavefronts)
    D.Fronts[D.FrontCount++] = {tiling::firstAxisOf(Wavefront.Plane),
                                Wavefront.Span};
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
  Configuration C{D.Height ? &tiling::distributedStrategy() : &tiling::Sweep,
                  Threads};
  C.Tile[0] = std::max(1LL, 2 * D.Height);
  for (int Number = 0; Number < D.FrontCount; ++Number)
    C.Tile[1 + D.Fronts[Number].Axis] = D.Fronts[Number].Depth;
  if (D.Height)
    C.Tile[1 + Axis] = 2 * D.swing();
  return C;
}

} // namespace stencilc::runtime::mpi
