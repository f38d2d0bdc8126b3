#include "predict/Packed.h"

#include "predict/Analytic.h"
#include "predict/Preview.h"
#include "stencilc/packed.h"
#include "tiling/Concurrency.h"

#include <cmath>

namespace stencilc::runtime {
namespace {

/// What one run of steps costs, beyond what the arrays' sizes say.
struct PackedCost {
  double Computing = 0; ///< One step, on one core.
  double Passes = 1;    ///< For each step: how often all cells are copied.
  double Moving = 0;    ///< What a step waits for the copies' own lines.
  double Bytes = 0;     ///< Of the copies.
};

Int slopeOf(const Problem &P, int Axis) {
  return P.Space.Hyperplanes.slope(Axis);
}

/// The share of a working set that a cache does not hold.
double overflowOf(double Bytes, double Cache) {
  return std::max(0.0, 1 - Cache / Bytes);
}

double stepsOfPass(const Problem &P, const Configuration &C) {
  return P.Steps / std::ceil(1.0 * P.Steps / std::min(C.Tile[0], P.Steps));
}

/// The packed sweeps against the region's own, by their operations and
/// accesses. A fused sweep shares about half of what it would compute again.
double shareOfWork(const Problem &P) {
  const stencilc_packing &Packing = *P.Inst.Region->packing;
  return Packing.is_fused ? std::max(0.5, 1.3 / std::max(1.3, P.Work.Sweeps))
                          : 1;
}

/// Interleaved rows need no shuffles, and jam more rows. Their ghosts cost
/// about as much as a vector each.
PackedCost costOfInterleaved(const Problem &P, const Configuration &C) {
  constexpr double WithoutShuffles = 0.6;
  const Workload &W = P.Work;
  const int Inner = P.Space.axes() - 1;
  const stencilc_region &Step = P.Inst.Region->packing->step;
  const double Lanes =
      1.0 * P.Inst.Region->vector_bytes / Step.variants[0].cost.lane_bytes;
  const double Pass = stepsOfPass(P, C), Slope = slopeOf(P, 0);
  const double Columns =
      std::min(P.Space.extent(Inner), Inner ? Unbounded : C.Tile[1]);
  const double Length = std::ceil(Columns / Lanes);
  const double Ghosts = Inner ? 2.0 * P.Inst.Radius[Inner] + 1 : Slope * Pass;
  const double Padding = (Length + Ghosts) * Lanes / Columns;
  PackedCost Cost{WithoutShuffles * shareOfWork(P) * W.CoreSeconds * Padding,
                  1 / Pass};
  if (Inner == 0) {
    Cost.Bytes = C.Threads * Columns * W.Bytes;
    return Cost;
  }
  const double Ring = P.Space.InterleavedBytes * Padding;
  const double Slab = std::min(C.Tile[1], P.Space.extent(0));
  const double Drift = P.Space.InterleavedBytes < W.Bytes ? Slope : 0;
  const double Planes =
      std::min<double>(P.Space.extent(0), C.Threads * Slab + Slope * Pass) +
      Drift * Pass;
  Cost.Bytes = Ring * W.Points / P.Space.extent(0) * Planes;
  Cost.Computing += W.Rows / W.Sweeps * RowSeconds * 0.7;
  // Each level brings the rim of a block into the second cache, and the rim of
  // a slab into the last. Each band brings all of it.
  const double Row = Ring * Columns, Shift = Slope + Drift;
  const double Depth = std::clamp<double>(C.Wavefront[0], 1, Slab);
  const double Width = Inner == 2 ? std::min(C.Tile[2], P.Space.extent(1)) : 1;
  const double Band =
      std::min<double>(tiling::bandOf(C, Inner + 1, Slope), Pass);
  const double Block = Row * (Depth + Shift) * (Inner == 2 ? Width + Shift : 1);
  const double OfBlock =
      std::min(1.0, Shift / Depth + (Inner == 2 ? Shift / Width : 0) +
                        overflowOf(Block, 0.75 * P.Target.SecondCache));
  const double Live = Row * Slab * (Inner == 2 ? Width + Shift * Band : 1);
  const double OfSlab = std::min(
      OfBlock, Shift / Slab + (Inner == 2 ? 1 / Band : 0) +
                   OfBlock * overflowOf(Live, cacheFor(P.Target, C) / 2));
  // The rim of a slab comes from another core, which may be as slow as memory.
  const double FromAfar =
      std::max(OfSlab * overflowOf(Cost.Bytes, P.Target.LastCache / 2),
               C.Threads > 1 ? std::min(1.0, Shift / Slab) : 0);
  Cost.Moving = W.Points * Ring * (1 + W.WrittenBytes / W.Bytes) *
                (OfBlock / LastCacheRate / std::min(C.Threads, P.Target.Cores) +
                 FromAfar / memoryRate(P.Target, C.Threads)) /
                2;
  return Cost;
}

/// Aligned rows are somewhat faster. Members of structs need
/// no gathering, which is as much work as a copy.
PackedCost costOfTiles(const Problem &P, const Configuration &C) {
  constexpr double WhenAligned = 0.75;
  const Workload &W = P.Work;
  const int Inner = P.Space.axes() - 1;
  const stencilc_region &Step = P.Inst.Region->packing->step;
  double Seconds = W.CoreSeconds * shareOfWork(P);
  if (!P.Inst.Region->packing->is_fused) {
    Seconds = 0;
    for (const stencilc_variant &Each :
         std::span(Step.variants, Step.variant_count))
      if (Each.stage_count == 1 && Each.reductions == STENCILC_NO_REDUCTIONS)
        Seconds += pointsIn(P.Inst, Each.first_stage, 0) *
                   secondsPerPoint(P.Inst, Each.first_stage, &Each);
    Seconds -= std::min(
        savedByFusion(P.Inst, Step,
                      std::min(C.Tile[1 + Inner], P.Space.extent(Inner))),
        Seconds / 2);
  }
  PackedCost Cost{WhenAligned * Seconds + W.Rows * RowSeconds,
                  1 / stepsOfPass(P, C), 0, C.Threads * W.Bytes};
  const double Height = std::min(C.Tile[0], P.Steps);
  for (int Axis = 0; Axis <= Inner; ++Axis) {
    const double Width = std::min(C.Tile[1 + Axis], P.Space.extent(Axis));
    const double Slope = slopeOf(P, Axis);
    if (Width < P.Space.extent(Axis) || P.Space.Hyperplanes.isPeriodic(Axis))
      Cost.Passes += 2 * Slope / Width;
    Cost.Bytes *=
        2 * Slope + (Axis == 0 && Inner > 0
                         ? std::min(Width, Slope * Height + C.Wavefront[0])
                         : Width);
  }
  Cost.Moving = overflowOf(Cost.Bytes / C.Threads, cacheFor(P.Target, C)) *
                W.SweptBytes / std::max(1LL, C.Wavefront[0]) /
                memoryRate(P.Target, C.Threads);
  return Cost;
}

} // namespace

bool suitsPacking(const Problem &P, const Configuration &C) {
  constexpr Int FewestSteps = 12, ShortestRow = 8; // In vectors.
  const stencilc_region &Step = P.Inst.Region->packing->step;
  int LaneBytes = 0;
  for (const stencilc_variant &Each :
       std::span(Step.variants, Step.variant_count))
    LaneBytes = std::max(LaneBytes, Each.cost.lane_bytes);
  if ((P.Space.InterleavedBytes && P.Steps < FewestSteps) ||
      P.Space.extent(P.Space.axes() - 1) * LaneBytes <
          ShortestRow * P.Inst.Region->vector_bytes)
    return false;
  const int Cores = std::min(C.Threads, P.Target.Cores);
  if (Cores <= P.Target.CoresPerLastCache)
    return true;
  const bool HasRing = P.Space.InterleavedBytes && P.Space.axes() > 1;
  constexpr Int Narrowest = 16; // In slopes.
  for (int Axis = 0; Axis < P.Space.axes(); ++Axis)
    if (C.Tile[1 + Axis] < Narrowest * slopeOf(P, Axis))
      return false;
  return !HasRing && busyThreadsPacked(P, C) >= 0.9 * Cores;
}

double busyThreadsPacked(const Problem &P, const Configuration &C) {
  const double Cores = std::min(C.Threads, P.Target.Cores);
  if (!P.Space.InterleavedBytes)
    return concurrencyOf(P, C).BusyThreads;
  const double Pieces = std::ceil(1.0 * P.Space.extent(0) / C.Tile[1]);
  if (P.Space.axes() == 1)
    return Pieces / std::ceil(Pieces / Cores);
  // Slabs go round by round, and each trails the one before by a block.
  const double Pass = stepsOfPass(P, C), Slope = slopeOf(P, 0);
  const double Blocks =
      std::ceil(Pass / tiling::bandOf(C, P.Space.axes(), Slope)) *
      (P.Space.axes() == 3 ? std::ceil(1.0 * P.Space.extent(1) / C.Tile[2])
                           : 1);
  const double Slabs = Pieces + Slope * Pass / C.Tile[1];
  const double Abreast = std::min(Cores, Blocks);
  return std::max(1.0, Slabs / (Slabs / Abreast + (Abreast - 1) / Blocks +
                                (1 - 1 / Abreast) / 2));
}

/// Before a run, one thread tests each page of the arrays that are under masks.
static double probingSeconds(const Instance &Inst) {
  constexpr double BytesPerSecond = 25e9;
  double Bytes = 0;
  for (int Buffer = 0; Buffer < Inst.Region->buffer_count; ++Buffer)
    if (Inst.Region->packing->buffers[Buffer].is_masked)
      Bytes += pointsIn(Inst.Footprints[Buffer]) *
               Inst.buffers()[Buffer].element_size;
  return Bytes / BytesPerSecond;
}

double packedSeconds(const Problem &P, const Configuration &C) {
  // A core's rates for copying, and for touching fresh pages; and the binding.
  constexpr double CopyRate = 25e9, FaultRate = 4e9, FixedSeconds = 100e-6;
  const Workload &W = P.Work;
  const bool Interleaves = P.Space.InterleavedBytes;
  const PackedCost Cost =
      Interleaves ? costOfInterleaved(P, C) : costOfTiles(P, C);
  const double Cores = std::min(C.Threads, P.Target.Cores);
  const double Copied =
      W.Points * (W.Bytes + W.WrittenBytes) * Cost.Passes *
      (Interleaves ? std::min(1.0, 0.25 + P.Space.InterleavedBytes / W.Bytes)
                   : 1);
  const double Working = (Cost.Computing + Copied / CopyRate) / Cores +
                         Copied / supplyRate(P, C.Threads) + Cost.Moving;
  const double Unfused =
      P.Inst.Region->packing->is_fused
          ? 2 * W.CoreSeconds / Cores + W.SweptBytes / supplyRate(P, C.Threads)
          : 0;
  const double Seconds =
      Working +
      costOfWaiting(Working * (Cores / busyThreadsPacked(P, C) - 1),
                    C.Threads) +
      (FixedSeconds + probingSeconds(P.Inst) + Cost.Bytes / FaultRate / Cores +
       Unfused) /
          P.Steps;
  // Past the limit a ring takes shorter passes, and tiles cannot run.
  return Seconds *
         std::pow(std::max(1.0, Cost.Bytes / packingLimit(P.Inst)), 2);
}

} // namespace stencilc::runtime
