#include "predict/Predictor.h"

#include "predict/Sizes.h"

#include <cmath>

namespace stencilc::runtime {

const char *missingHardware(stencilc_strategy Strategy, const Machine &M) {
  if (Strategy < STENCILC_RECT || Strategy > STENCILC_NONCONVEX)
    return nullptr;
  if (M.CacheLevels < 2)
    return "several levels of cache";
  return Strategy != STENCILC_RECT && M.Cores < 2 ? "several cores" : nullptr;
}

// Round figures for a server of today. Only their ratios matter.
static constexpr double LastCacheRate = 50e9; // Bytes a second, for one core.
static constexpr double RowSeconds = 12e-9, BarrierSeconds = 1e-6;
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

static double sweepSeconds(const Problem &P, const Configuration &C) {
  const Workload &W = P.Work;
  const double Computing = W.SerialSeconds + (W.CoreSeconds - W.SerialSeconds +
                                              W.Rows * RowSeconds) /
                                                 std::min(C.Threads, P.M.Cores);
  const double Moving = W.SweptBytes / supplyRate(P, C.Threads);
  const double Waiting =
      BarrierSeconds * std::log2(C.Threads) * P.R.Region->stage_count +
      TeamSeconds / (P.R.Region->stops ? 1 : P.Steps);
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
  // A row of diamonds passes over the grid once in half their height.
  const double Reuse = std::max(
      1.0, std::min(Height, Width / std::max(2, diamondRate(Region, Lead))));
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
  return Ragged * (W.CoreSeconds + Rows * RowSeconds) / Busy + Moving +
         GraphSeconds / P.Steps + Waiting * Tiles / Reuse;
}

/// The steps that a witness vouches for at a time. Its cone stays small beside
/// the grid.
static Int lookaheadOf(const Run &R) {
  constexpr Int Longest = 64;
  if (R.Region->witness < 0)
    return 0;
  return std::clamp<Int>(extentOf(R.Hull, 0) /
                             (16LL * std::max(2, diamondRate(*R.Region, 0))),
                         2, Longest);
}

static bool computesSteps(stencilc_strategy Strategy) {
  return Strategy >= STENCILC_SWEEP && Strategy <= STENCILC_NONCONVEX;
}

static Candidate bestOf(const Problem &P, stencilc_strategy Strategy,
                        const Request &Asked) {
  Candidate Best{{}, INFINITY};
  for (int Threads = std::max(1, Asked.Threads); Threads >= 1; Threads /= 2) {
    // A group is as many threads as share a cache, or a whole part of them.
    const int Sharing = std::min(Threads, P.M.CoresPerLastCache);
    for (int Group = 1; Group <= (Strategy == STENCILC_MWD ? Sharing : 1);
         ++Group) {
      if (Sharing % Group)
        continue;
      const bool Fixed = Strategy == STENCILC_MWD && Asked.GroupSize;
      const Configuration C =
          withSizes(P,
                    {Strategy, Threads,
                     Fixed ? std::min(Asked.GroupSize, Threads) : Group},
                    Asked.Tile);
      const double Seconds =
          Strategy == STENCILC_SWEEP ? sweepSeconds(P, C) : tiledSeconds(P, C);
      if (Seconds < 0.97 * Best.StepSeconds)
        Best = {C, Seconds};
    }
    if (Asked.Forced == Strategy)
      break;
  }
  return Best;
}

std::vector<Candidate> rank(const Run &R, Int Steps, const Request &Asked,
                            const Machine &M) {
  const Workload Work = measureWorkload(R, Steps);
  if (R.Region->stops)
    Steps = std::clamp(lookaheadOf(R), 1LL, Steps);
  const Problem P{R, Work, M, Steps};
  std::vector<Candidate> All;
  for (int Number = STENCILC_SWEEP; Number <= STENCILC_NONCONVEX; ++Number) {
    const auto Strategy = static_cast<stencilc_strategy>(Number);
    if (canTile(R, Strategy) &&
        (Strategy == STENCILC_SWEEP || Strategy == Asked.Forced ||
         (Steps > 1 && !missingHardware(Strategy, M))))
      All.push_back(bestOf(P, Strategy, Asked));
  }
  std::ranges::sort(All, {}, [](const Candidate &C) {
    return std::pair(C.StepSeconds, C.Setting.Strategy);
  });
  return All;
}

Choice predict(const Run &R, Int Steps, const Request &Asked) {
  // A run that ends sooner than hwloc would answer takes the defaults.
  constexpr double WorthAsking = 3e7;
  const Machine Typical{.Cores = Asked.Threads,
                        .CoresPerLastCache = Asked.Threads};
  const bool Long =
      pointsIn(R.Hull) * static_cast<double>(Steps) > WorthAsking ||
      pointsIn(R.Hull) > WorthAsking / 30;
  const std::vector<Candidate> All =
      rank(R, Steps, Asked, Long ? thisMachine() : Typical);
  auto Find = [&](stencilc_strategy Strategy) {
    return std::ranges::find(
        All, Strategy, [](const Candidate &C) { return C.Setting.Strategy; });
  };
  const Configuration &Sweep = Find(STENCILC_SWEEP)->Setting;
  const Candidate &Best =
      computesSteps(Asked.Forced) && Find(Asked.Forced) != All.end()
          ? *Find(Asked.Forced)
          : All.front();
  return {Best.Setting,
          Best.StepSeconds,
          {Sweep.Threads, {Sweep.Tile[1], Sweep.Tile[2], Sweep.Tile[3]}},
          Best.Setting.Strategy == STENCILC_SWEEP ? 0 : lookaheadOf(R)};
}

} // namespace stencilc::runtime
