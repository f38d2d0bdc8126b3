#include "predict/Analytic.h"

#include <cmath>

namespace stencilc::runtime {

// Round figures for a server of today. Only their ratios matter.
static constexpr double LastCacheRate = 50e9; // Bytes a second, for one core.
static constexpr double BarrierSeconds = 1e-6;
static constexpr double TeamSeconds = 4e-6, GraphSeconds = 50e-6;
static constexpr double TileSeconds = 1e-6; // In the ready queue.

double memoryRate(const Machine &M, int Threads) {
  constexpr double OneCore = 13e9, CoresToSaturate = 6;
  const double Caches = std::ceil(1.0 * M.Cores / M.CoresPerLastCache);
  return OneCore * std::min<double>({1.0 * Threads, 1.0 * M.Cores,
                                     CoresToSaturate * Caches});
}

/// Bytes a second, from the nearest level that holds the whole grid.
static double supplyRate(const Problem &P, int Threads) {
  const double Bytes = P.Work.Points * P.Work.Bytes;
  const int Cores = std::min(Threads, P.M.Cores);
  if (Bytes <= P.M.SecondCache * Cores)
    return INFINITY;
  return Bytes <= P.M.LastCache / 2 *
                      std::ceil(1.0 * Cores / P.M.CoresPerLastCache)
             ? LastCacheRate * Cores
             : memoryRate(P.M, Threads);
}

static double coreSeconds(const Problem &P, const Configuration &C) {
  return C.Divides ? P.Work.DividingSeconds : P.Work.CoreSeconds;
}

double reuseOf(const Problem &P, const Configuration &C) {
  if (C.Strategy == STENCILC_SWEEP)
    return 1;
  // A row of diamonds passes over the grid once in half their height.
  const int Lead = leadingAxis(P.R, C.Strategy);
  const double Width = std::min(C.Tile[1 + Lead], extentOf(P.R.Hull, Lead));
  return std::clamp<double>(Width / std::max(2, diamondRate(P.R, Lead)), 1,
                            std::min(C.Tile[0], P.Steps));
}

static double sweepSeconds(const Problem &P, const Configuration &C) {
  const Workload &W = P.Work;
  const double Computing =
      W.SerialSeconds +
      (coreSeconds(P, C) - W.SerialSeconds + W.Rows * RowSeconds) /
          std::min(C.Threads, P.M.Cores);
  const double Moving = W.SweptBytes / supplyRate(P, C.Threads);
  const double Waiting =
      BarrierSeconds * std::log2(C.Threads) * P.R.Region->stage_count +
      TeamSeconds / (P.R.Region->convergence.stops ? 1 : P.Steps);
  // The two overlap, but not fully.
  return std::hypot(Computing, Moving) + (C.Threads > 1 ? Waiting : 0);
}

static double tiledSeconds(const Problem &P, const Configuration &C) {
  const Workload &W = P.Work;
  const stencilc_region &Region = *P.R.Region;
  const int Lead = leadingAxis(P.R, C.Strategy), Inner = Region.axes - 1;
  const double Extent = extentOf(P.R.Hull, Lead);
  const double Width = std::min<double>(C.Tile[1 + Lead], Extent);
  const double Height = std::min(C.Tile[0], P.Steps);
  const double Reuse = reuseOf(P, C);
  const double Spilled =
      std::clamp(footprintOf(P, C) / cacheFor(P.M, C) / 4 - 0.25, 0.0, 1.0);
  const double Moving =
      (W.Points * (W.Bytes + W.WrittenBytes) / Reuse * (1 - Spilled) +
       W.SweptBytes * Spilled) /
      supplyRate(P, C.Threads);
  const double Rows =
      W.Rows * std::ceil(1.0 * extentOf(P.R.Hull, Inner) / C.Tile[1 + Inner]);
  const double Bands = std::ceil(P.Steps / Height),
               Tiles = std::ceil(Extent / Width);
  const double Concurrent = C.Strategy == STENCILC_RECT
                                ? Bands * Tiles / (Bands + Tiles - 1)
                                : Tiles * C.GroupSize;
  const double Busy =
      std::min<double>({Concurrent, 1.0 * C.Threads, 1.0 * P.M.Cores});
  // More faces mean more ragged ends, and a group waits at every front.
  const double Ragged = C.Strategy == STENCILC_NONCONVEX ? 1.4
                        : C.Strategy == STENCILC_DIAMOND ? 1.25
                        : C.Strategy == STENCILC_RECT    ? 1.15
                        : C.GroupSize > 1                ? 1.2
                        : C.Strategy == STENCILC_MWD     ? 1.1
                                                         : 1.05;
  const double Fronts = std::ceil(1.0 * extentOf(P.R.Hull, 0) / C.Tile[1]);
  const double Waiting =
      TileSeconds + Fronts * BarrierSeconds * std::log2(C.GroupSize);
  return Ragged * (coreSeconds(P, C) + Rows * RowSeconds) / Busy + Moving +
         GraphSeconds / P.Steps + Waiting * Tiles / Reuse;
}

double analyticSeconds(const Problem &P, const Configuration &C) {
  return C.Strategy == STENCILC_SWEEP ? sweepSeconds(P, C) : tiledSeconds(P, C);
}

} // namespace stencilc::runtime
