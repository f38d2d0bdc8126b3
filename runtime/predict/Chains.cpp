#include "predict/Chains.h"

#include "chain/Schedule.h"
#include "predict/Analytic.h"

#include <cmath>

namespace stencilc::runtime {
namespace {

/// Whether most of a step's points are in stages that can be cut along an axis.
bool isMostlyParallel(const Instance &Inst, int Axis) {
  double Balance = 0;
  for (int Stage = 0; Stage < Inst.Region->stage_count; ++Stage)
    Balance += (Inst.stages()[Stage].parallel_axes >> Axis & 1 ? 1 : -1) *
               pointsIn(Inst, Stage, 0);
  return Balance > 0;
}

/// The outermost parallel axis with room for tiles, or else the longest.
int chooseLead(const Instance &Inst) {
  constexpr Int Roomy = 24;
  int Lead = -1;
  for (int Axis = 0; Axis < Inst.Region->axes; ++Axis)
    if (isMostlyParallel(Inst, Axis) &&
        (Lead < 0 ||
         Inst.Space.extent(Lead) < std::min(Roomy, Inst.Space.extent(Axis))))
      Lead = Axis;
  return std::max(Lead, 0);
}

/// Tiles stream along the leading axis in columns, which cut the next axis.
class ChainSizer {
public:
  ChainSizer(const Problem &P, const Request &Asked)
      : P(P), Asked(Asked), Lead(chooseLead(P.Inst)), Inner(P.Space.axes() - 1),
        Across(Lead < Inner && isMostlyParallel(P.Inst, Lead + 1) ? Lead + 1
                                                                  : -1),
        Steps(P.Inst.Region->tiling.excluded ||
                      P.Inst.Region->convergence.has_lookahead
                  ? 1
                  : P.Steps),
        Cores(std::min(Asked.Threads, P.Target.Cores)) {
    // A first schedule, of one step in whole planes, shows how far the stages
    // trail each other and what they share.
    Configuration Loose = {.Strategy = &tiling::Rect, .Chained = true};
    Loose.Wavefront[Lead] = std::max(1LL, P.Space.extent(Lead) / 4);
    OneStep = scheduleOf(Loose, 1)->Cost;
    // The next step trails this one by a radius more than its last stage does.
    SkewPerStep = std::max<Int>(1, OneStep.Skew + P.Radius[Lead]);
  }

  bool savesTraffic() const {
    return Steps > 1 || OneStep.Bytes < 0.95 * OneStep.SweptBytes;
  }

  Candidate best() const {
    const Int Longest =
        std::max<Int>(2, std::min(P.Space.extent(Lead) / Asked.Threads / 3,
                                  SkewPerStep * std::min<Int>(Steps, 32)));
    Candidate Best = {{}, INFINITY};
    for (const double Cache : {P.Target.SecondCache * 0.7, sharedCache()})
      for (Int Skew = Longest; Skew >= 2; Skew = Skew * 3 / 4) {
        const Configuration C = sized(Skew, Cache);
        if (const double Seconds = secondsOf(C, guess(C));
            Seconds < Best.StepSeconds)
          Best = {C, Seconds};
      }
    Best.StepSeconds = secondsOf(
        Best.Setting, scheduleOf(Best.Setting, heightOf(Best.Setting))->Cost);
    return Best;
  }

private:
  std::shared_ptr<const chain::Schedule> scheduleOf(const Configuration &C,
                                                    Int Height) const {
    const auto Reduces = Steps == 1 && P.Inst.Region->reduction_count > 0
                             ? chain::Reducing::AsSweeps
                             : chain::Reducing::No;
    return scheduleFor(P.Inst, chain::shapeOf(P.Inst, C, Height, Reduces));
  }

  double sharedCache() const {
    return tiling::cacheFor(P.Target, {.Threads = Asked.Threads});
  }
  Int heightOf(const Configuration &C) const {
    return std::min({C.Tile[0], Steps, 256LL});
  }
  /// By which the last sweep of a group trails the first.
  double skewOf(const Configuration &C) const {
    return std::min(C.Wavefront[Lead], heightOf(C) * SkewPerStep);
  }
  /// The points of a tile for each one along the leading axis.
  double crossSection(const Configuration &C) const {
    double Points = 1;
    for (int Axis = 0; Axis <= Inner; ++Axis)
      if (Axis != Lead)
        Points *= std::min(C.Tile[1 + Axis], P.Space.extent(Axis));
    return Points;
  }
  double workingSet(const Configuration &C) const {
    const double Skew = skewOf(C);
    return crossSection(C) *
           (OneStep.LiveBytes * std::min(1.0, Skew / SkewPerStep) +
            P.Work.Bytes * (std::max(0.0, Skew - SkewPerStep) +
                            C.Tile[1 + Lead] + P.Radius[Lead]));
  }

  /// A call of a kernel should have some thousand points, and rows to jam.
  void sizeDepth(Configuration &C) const {
    C.Tile[1 + Lead] =
        tiling::roundUp(2048 / crossSection(C), Lead == Inner ? 64
                                                : Inner == 1  ? 4
                                                              : 2);
  }

  /// The widest columns that fit the cache, all about as wide as each other.
  void sizeColumns(double Cache, Configuration &C) const {
    const double Extent = P.Space.extent(Across);
    const double Narrowest = Across == Inner ? 512 : 4;
    const double Columns = std::min(std::ceil(workingSet(C) / Cache),
                                    std::floor(Extent / Narrowest));
    if (Columns > 1)
      C.Tile[1 + Across] = tiling::roundUp((Extent + skewOf(C)) / Columns,
                                           Across == Inner ? 64 : 2);
  }

  Configuration sized(Int Skew, double Cache) const {
    Configuration C = {
        .Strategy = &tiling::Rect, .Threads = Asked.Threads, .Chained = true};
    C.Tile[0] = std::clamp(Skew / SkewPerStep, 1LL, Steps);
    // Whole steps are not to be split if the guess of their skew is too low.
    C.Wavefront[Lead] = Skew < SkewPerStep ? Skew : 2 * Skew;
    sizeDepth(C);
    if (Across >= 0)
      sizeColumns(Cache, C);
    sizeDepth(C);
    for (int Place = 0; Place <= P.Space.axes(); ++Place)
      if (Asked.Tile[Place])
        C.Tile[Place] = Asked.Tile[Place];
    if (Asked.Tile[0])
      C.Wavefront[Lead] = 2 * heightOf(C) * SkewPerStep;
    return C;
  }

  /// The figures of a schedule that has not been made.
  chain::Figures guess(const Configuration &C) const {
    const double Skew = skewOf(C);
    chain::Figures Cost = OneStep;
    Cost.Bytes = std::min(Cost.SweptBytes, Cost.Bytes * SkewPerStep / Skew);
    Cost.SeamUpdates =
        Cost.Updates * Skew * (C.Threads - 1) / P.Space.extent(Lead);
    return Cost;
  }

  double secondsOf(const Configuration &C, const chain::Figures &Cost) const {
    const Workload &W = P.Work;
    const double Updates = std::max(Cost.Updates, 1.0);
    const double Columns =
        Across < 0
            ? 1
            : std::ceil(1.0 * P.Space.extent(Across) / C.Tile[1 + Across]);
    const double Rows = W.Rows * (Across == Inner ? Columns : 1);
    const double Serial =
        std::max(W.SerialSeconds, W.CoreSeconds * Cost.SerialUpdates / Updates);
    // Bands are of whole rows, and the thickest sets the pace.
    const Int Extent = P.Space.extent(Lead);
    const double Busy =
        1.0 * Extent / ceilDiv(Extent, std::clamp<Int>(Extent / 4, 1, Cores));
    const double Computing =
        Serial +
        (std::max(0.0, W.FusedSeconds - Serial) + Rows * RowSeconds) / Busy;
    // Where two columns or two bands meet, their rows are loaded twice.
    const double Reloaded =
        2 * Cost.SeamUpdates / Updates +
        (Columns > 1 ? (Columns - 1) * skewOf(C) / P.Space.extent(Across) : 0);
    const double FromMemory = std::min(
        1.0, Cost.Bytes / std::max(Cost.SweptBytes, 1.0) * (1 + Reloaded) +
                 spilled(C, sharedCache()));
    const double FromLastCache =
        (1 - FromMemory) * spilled(C, P.Target.SecondCache * 0.7) / 2;
    const double Moving =
        W.SweptBytes * (FromMemory / supplyRate(P, C.Threads) +
                        FromLastCache / (LastCacheRate * Cores));
    const double Waiting = TeamSeconds * std::log2(C.Threads) / heightOf(C);
    // The processor's prefetchers take some hundred points to find a row, and
    // start again in each of its pieces.
    constexpr double UnprefetchedPoints = 256;
    const double Restarts = Across == Inner ? Columns - 1 : 0;
    return overlapped(Computing, Moving, heightOf(C)) *
               (1 + Restarts * UnprefetchedPoints / P.Space.extent(Inner)) +
           costOfWaiting(Waiting, C.Threads);
  }

  /// The share of the reuse that a cache misses. Much of it is between links
  /// that are close, and needs only a part of the working set.
  double spilled(const Configuration &C, double Cache) const {
    return std::clamp(std::log2(workingSet(C) / Cache) / 4, 0.0, 1.0);
  }

  const Problem &P;
  const Request &Asked;
  const int Lead, Inner;
  const int Across; ///< The axis that is cut into columns, or -1.
  const Int Steps;  ///< That may be tiled together.
  const int Cores;
  chain::Figures OneStep;
  Int SkewPerStep = 1;
};

} // namespace

bool asksForChain(const Problem &P, const Request &Asked) {
  return Asked.Forced == &tiling::Rect && P.Inst.Region->tiling.chains &&
         (P.Steps == 1 || Asked.Tile[0] == 1 || !canRun(P.Inst, tiling::Rect));
}

std::optional<Candidate> chainedCandidate(const Problem &P,
                                          const Request &Asked, double Rival) {
  if (isEmpty(P.Space.Hull))
    return std::nullopt;
  if (asksForChain(P, Asked))
    return ChainSizer(P, Asked).best();
  // Finding a schedule takes some microseconds for each stage, which a grid in
  // one core's cache would not repay.
  if (Asked.Forced || !P.Inst.Region->tiling.chains ||
      missingHardware(tiling::Rect, P.Target) ||
      P.Work.Points * P.Work.Bytes < P.Target.SecondCache ||
      P.Work.CoreSeconds / std::min(Asked.Threads, P.Target.Cores) > Rival)
    return std::nullopt;
  const ChainSizer Sizer(P, Asked);
  if (!Sizer.savesTraffic())
    return std::nullopt;
  const Candidate Best = Sizer.best();
  return Best.StepSeconds <= Rival ? std::optional(Best) : std::nullopt;
}

} // namespace stencilc::runtime
