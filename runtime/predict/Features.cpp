#include "predict/Features.h"

#include "predict/Analytic.h"
#include "predict/Preview.h"

#include <cmath>

namespace stencilc::runtime {

/// From 0 for a size far below a cache's to 1 for one far above.
static double excess(double Bytes, double Cache) {
  return 1 / (1 + std::pow(Cache / Bytes, 2));
}

Features runFeatures(const Problem &P, const Request &Asked) {
  const stencilc_region &Region = *P.Inst.Region;
  const Workload &W = P.Work;
  const int Cores = std::clamp(Asked.Threads, 1, P.Target.Cores);
  const double Bytes = W.Points * W.Bytes;
  const double Caches = std::ceil(1.0 * Cores / P.Target.CoresPerLastCache);
  const double Computing = std::max(W.CoreSeconds, 1e-9);
  const int Radius = std::max(1, std::ranges::max(P.Inst.Radius));
  return {
      std::log2(Radius),
      1.0 * std::min(Region.period, 3), // Rises with the temporal order.
      W.WrittenBytes / W.Bytes,         // Falls with per-point weights.
      // The stencil's intensity, against the machine's balance.
      std::log2(Computing * memoryRate(P.Target, 1) /
                std::max(W.SweptBytes, 1.0)),
      std::log2(Bytes / (P.Target.SecondCache * Cores)),
      excess(Bytes, P.Target.SecondCache * Cores),
      excess(Bytes, P.Target.LastCache * Caches / 2), std::log2(P.Steps),
      std::log2(W.Bytes * P.Space.extent(Region.axes - 1) /
                P.Target.FirstCache),
      Cores > 1 ? 1.0 : 0.0,
      // Whether the run is long beside the start of a team and a tile graph.
      excess(Computing * P.Steps / Cores, 200e-6)};
}

Features configurationFeatures(const Problem &P, const Candidate &C,
                               const Candidate &Start) {
  const Configuration &Now = C.Setting, &Was = Start.Setting;
  const bool Sweeps = Now.sweeps();
  const int Lead = leadingAxis(P.Space, Now);
  auto WidthOf = [&](const Configuration &Of) {
    return std::max<double>(1,
                            std::min(Of.Tile[1 + Lead], P.Space.extent(Lead)));
  };
  auto DepthOf = [&](const Configuration &Of) {
    return std::max<double>(1, Sweeps ? std::min(Of.Tile[1], P.Space.extent(0))
                                      : Of.Wavefront[Lead]);
  };
  const double WorkingSet = Sweeps ? 1 : workingSetOf(P, Now);
  return {std::log2(C.StepSeconds / Start.StepSeconds),
          std::log2(WidthOf(Now) / WidthOf(Was)),
          std::log2(DepthOf(Now) / DepthOf(Was)),
          std::log2(1.0 * Now.Threads / Was.Threads),
          std::log2(1.0 * Now.GroupSize / Was.GroupSize),
          Now.Divides ? 1.0 : 0.0,
          1 / reuseOf(P, Now), // The inverse of the tile's intensity.
          excess(WorkingSet, P.Target.SecondCache * Now.GroupSize),
          excess(WorkingSet, cacheFor(P.Target, Now))};
}

} // namespace stencilc::runtime
