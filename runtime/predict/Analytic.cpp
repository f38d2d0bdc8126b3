#include "predict/Analytic.h"

#include "predict/Preview.h"

#include <cmath>

namespace stencilc::runtime {

static constexpr double BarrierSeconds = 1e-6, GraphSeconds = 50e-6;
static constexpr double TileSeconds = 1e-6; // In the ready queue.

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
  return C.Divides ? P.Work.DividingSeconds : P.Work.CoreSeconds;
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
  // The two overlap, but not fully.
  return std::hypot(Computing, Moving) + (C.Threads > 1 ? Waiting : 0);
}

static double tiledSeconds(const Problem &P, const Configuration &C) {
  const Workload &W = P.Work;
  const stencilc_region &Region = *P.Inst.Region;
  const int Lead = leadingAxis(P.Space, C), Inner = Region.axes - 1;
  const double Extent = P.Space.extent(Lead);
  const double Width = std::min<double>(C.Tile[1 + Lead], Extent);
  const double Height = std::min(C.Tile[0], P.Steps);
  const double Reuse = reuseOf(P, C);
  const double Spilled = std::clamp(
      workingSetOf(P, C) / cacheFor(P.Target, C) / 4 - 0.25, 0.0, 1.0);
  const double Moving =
      (W.Points * (W.Bytes + W.WrittenBytes) / Reuse * (1 - Spilled) +
       W.SweptBytes * Spilled) /
      supplyRate(P, C.Threads);
  const double Rows =
      W.Rows * std::ceil(1.0 * P.Space.extent(Inner) / C.Tile[1 + Inner]);
  const double Bands = std::ceil(P.Steps / Height),
               Tiles = std::ceil(Extent / Width);
  const tiling::CostFactors &Factors = C.Strategy->Cost;
  const double Concurrent = Factors.PipelinedStart
                                ? Bands * Tiles / (Bands + Tiles - 1)
                                : Tiles * C.GroupSize;
  const double Busy =
      std::min<double>({Concurrent, 1.0 * C.Threads, 1.0 * P.Target.Cores});
  const double Overhead =
      C.GroupSize > 1 ? Factors.OverheadInGroups : Factors.Overhead;
  const double Positions = std::ceil(1.0 * P.Space.extent(0) / C.Tile[1]);
  const double Waiting =
      TileSeconds + Positions * BarrierSeconds * std::log2(C.GroupSize);
  return Overhead * (coreSeconds(P, C) + Rows * RowSeconds) / Busy + Moving +
         GraphSeconds / P.Steps + Waiting * Tiles / Reuse;
}

double analyticSeconds(const Problem &P, const Configuration &C) {
  return C.sweeps() ? sweepSeconds(P, C) : tiledSeconds(P, C);
}

} // namespace stencilc::runtime
