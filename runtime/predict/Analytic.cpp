#include "predict/Analytic.h"

#include "predict/Packed.h"
#include "predict/Preview.h"
#include "tiling/Concurrency.h"

#include <cmath>

namespace stencilc::runtime {

static constexpr double BarrierSeconds = 1e-6, GraphSeconds = 50e-6;
// A tile's own thread lists its boxes, and may have to be woken for it. All
// wait while it is put into the graph.
static constexpr double TileSeconds = 2e-6, SerialTileSeconds = 0.1e-6;

double memoryRate(const Machine &M, int Threads) {
  constexpr double OneCore = 13e9, CoresToSaturate = 6;
  const double Caches = std::ceil(1.0 * M.Cores / M.CoresPerLastCache);
  return OneCore * std::min<double>({1.0 * Threads, 1.0 * M.Cores,
                                     CoresToSaturate * Caches});
}

double supplyRate(const Problem &P, int Threads) {
  const double Bytes = P.Work.Points * P.Work.Bytes;
  const int Cores = std::min(Threads, P.Target.Cores);
  if (Bytes <= P.Target.SecondCache * Cores)
    return INFINITY;
  return Bytes <= P.Target.LastCache / 2 *
                      std::ceil(1.0 * Cores / P.Target.CoresPerLastCache)
             ? LastCacheRate * Cores
             : memoryRate(P.Target, Threads);
}

static double coreSeconds(const Problem &P, const Configuration &C) {
  return C.Divides    ? P.Work.DividingSeconds
         : C.sweeps() ? P.Work.CoreSeconds
                      : P.Work.FusedSeconds;
}

double reuseOf(const Problem &P, const Configuration &C) {
  if (C.sweeps())
    return 1;
  // A row of diamonds passes over the grid once in half their height.
  const int Lead = leadingAxis(P.Space, C);
  const double Width = std::min(C.Tile[1 + Lead], P.Space.extent(Lead));
  return std::clamp<double>(
      Width / std::max(2LL, P.Inst.Space.Hyperplanes.diamondRate(Lead)), 1,
      std::min(C.Tile[0], P.Steps));
}

double overlapped(double Computing, double Moving, double Reuse) {
  return std::hypot(Computing / Reuse, Moving) + Computing * (1 - 1 / Reuse);
}

double costOfWaiting(double Seconds, int Threads) {
  return Seconds * (1 + std::max(0.0, std::log2(Threads / 2.0)) / 2);
}

static double sweepSeconds(const Problem &P, const Configuration &C) {
  const Workload &W = P.Work;
  const double Computing =
      W.SerialSeconds +
      (coreSeconds(P, C) - W.SerialSeconds + W.Rows * RowSeconds) /
          std::min(C.Threads, P.Target.Cores);
  const double Moving = W.SweptBytes / supplyRate(P, C.Threads);
  const double Waiting =
      BarrierSeconds * std::log2(C.Threads) * P.Inst.Region->stage_count +
      TeamSeconds / (P.Inst.Region->convergence.stops ? 1 : P.Steps);
  return overlapped(Computing, Moving, 1) +
         (C.Threads > 1 ? costOfWaiting(Waiting, C.Threads) : 0);
}

double movingSeconds(const Problem &P, const Configuration &C, double Cover) {
  const Workload &W = P.Work;
  const double Spilled = std::clamp(
      workingSetOf(P, C) / cacheFor(P.Target, C) / 4 - 0.25, 0.0, 1.0);
  const double Passes = Cover / reuseOf(P, C);
  return (W.Points * (W.Bytes + W.WrittenBytes) * Passes * (1 - Spilled) +
          W.SweptBytes * std::max(1.0, Passes) * Spilled) /
         supplyRate(P, C.Threads);
}

static double tiledSeconds(const Problem &P, const Configuration &C) {
  const Workload &W = P.Work;
  const int Inner = P.Inst.Region->axes - 1;
  const auto [Tiles, Cover, Busy] = concurrencyOf(P, C);
  const double Rows =
      W.Rows * std::ceil(1.0 * P.Space.extent(Inner) / C.Tile[1 + Inner]);
  const tiling::CostFactors &Factors = C.Strategy->Cost;
  const double Overhead =
      C.GroupSize > 1 ? Factors.OverheadInGroups : Factors.Overhead;
  const double Positions = std::ceil(1.0 * P.Space.extent(0) / C.Tile[1]);
  const double PerTile =
      (TileSeconds + Positions * BarrierSeconds * std::log2(C.GroupSize)) *
      C.GroupSize;
  const double Cores = std::min(C.Threads, P.Target.Cores);
  const double Working = (Overhead * (coreSeconds(P, C) + Rows * RowSeconds) +
                          PerTile * Tiles / P.Steps) /
                             Cores +
                         movingSeconds(P, C, Cover);
  return Working + costOfWaiting(Working * (Cores / Busy - 1), C.Threads) +
         (GraphSeconds + SerialTileSeconds * Tiles) / P.Steps;
}

double busyThreads(const Problem &P, const Configuration &C) {
  return C.Strategy->Packs ? busyThreadsPacked(P, C)
                           : concurrencyOf(P, C).BusyThreads;
}

double analyticSeconds(const Problem &P, const Configuration &C) {
  if (C.Strategy->Packs)
    return packedSeconds(P, C);
  return C.sweeps() ? sweepSeconds(P, C) : tiledSeconds(P, C);
}

} // namespace stencilc::runtime
