#include "mpi/Diamonds.h"

namespace stencilc::runtime::mpi {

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
  // A first batch may be short, and later batches keep its sizes.
  constexpr Int Typical = 64;
  const Int Steps = std::max(Next.Steps, std::min(Next.Limit, Typical));
  const Configuration Sizes = predict(Inst, Steps, Asked).Best;
  D.Height = ceilDiv(Sizes.Tile[0], 2);
  D.Spacing = ceilDiv(Sizes.Tile[1 + Axis], 2);
  for (const tiling::TileDimension &Wavefront :
       makeTiling(Inst.Space, Sizes).Wavefronts)
    D.Wavefronts[D.WavefrontCount++] = {tiling::firstAxisOf(Wavefront.Plane),
                                        Wavefront.Span};
  return D;
}

void fitDiamonds(Diamonds &D, const tiling::HyperplaneSet &Hyperplanes,
                 const DiamondLimits &Limits) {
  if (!D.Height || Hyperplanes.whyNoDiamonds(Limits.Axis)) {
    D = {};
    return;
  }
  // A hyperplane stays legal if it is made steeper. With one slope for both, a
  // separator returns after two bands to the row where it started.
  D.Slope = Hyperplanes.slope(Limits.Axis);
  const Int ForwardShift =
      tiling::shiftRange(*Hyperplanes.forward(Limits.Axis), Limits.Operations)
          .second;
  const Int BackwardShift =
      tiling::shiftRange(*Hyperplanes.backward(Limits.Axis), Limits.Operations)
          .second;
  D.Margin = Limits.Radius + std::max(ForwardShift, BackwardShift);
  auto HeightFor = [&](Int Tiles) {
    return floorDiv(Limits.Thinnest / Tiles - 2 * D.Margin - 1, D.Slope);
  };
  // With four tiles, a rank has one to compute while a halo is in transit.
  constexpr Int Low = 4;
  const Int Most = Limits.SizeIsFixed
                       ? HeightFor(2)
                       : std::min(HeightFor(2), std::max(Low, HeightFor(4)));
  D.Height = std::min({D.Height, std::max(1LL, D.Spacing / D.Slope), Most});
  // Lower diamonds would send more than sweeps do, and save little.
  if (D.Height < (Limits.SizeIsFixed ? 1 : 2)) {
    D = {};
    return;
  }
  D.Spacing = std::max(std::min(D.Spacing, Limits.Thinnest / 4),
                       D.swing() + ForwardShift + BackwardShift);
  const auto Lost = std::ranges::remove_if(
      D.Wavefronts.begin(), D.Wavefronts.begin() + D.WavefrontCount,
      [&](Diamonds::WavefrontSize F) { return !Hyperplanes.forward(F.Axis); });
  D.WavefrontCount -= Lost.size();
}

Configuration configurationOf(const Diamonds &D, int Axis, int Threads) {
  Configuration C{D.Height ? &tiling::distributedStrategy() : &tiling::Sweep,
                  Threads};
  C.Tile[0] = std::max(1LL, 2 * D.Height);
  for (int Number = 0; Number < D.WavefrontCount; ++Number)
    C.Tile[1 + D.Wavefronts[Number].Axis] = D.Wavefronts[Number].Depth;
  if (D.Height)
    C.Tile[1 + Axis] = 2 * D.swing();
  return C;
}

} // namespace stencilc::runtime::mpi
