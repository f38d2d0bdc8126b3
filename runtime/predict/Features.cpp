#include "predict/Features.h"

#include "predict/Analytic.h"
#include "predict/Preview.h"
#include "stencilc/packed.h"

#include <cmath>

namespace stencilc::runtime {

/// From 0 for a size far below a cache's to 1 for one far above.
static double excess(double Bytes, double Cache) {
  return 1 / (1 + std::pow(Cache / Bytes, 2));
}

/// Whether a vector that is aligned in one row of a grid is not in the next.
static bool hasUnalignedRows(const Instance &Inst) {
  const int Outer = Inst.Region->axes - 2;
  return Outer >= 0 &&
         std::ranges::any_of(Inst.Arrays, [&](const stencilc_array &Each) {
           return Each.stride[Outer] % Inst.Region->vector_bytes;
         });
}

/// The share of a step's time on the core that fused loops save once it is
/// packed.
static double savedByPackedLoops(const Problem &P) {
  const stencilc_packing *Packing = P.Inst.Region->packing;
  return Packing && !Packing->is_fused
             ? std::min(0.5, savedByFusion(P.Inst, Packing->step,
                                           P.Space.extent(P.Space.axes() - 1)) /
                                 std::max(P.Work.CoreSeconds, 1e-9))
             : 0;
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
      excess(Computing * P.Steps / Cores, 200e-6),
      std::log2(std::max(1.0, std::round(W.Sweeps))),
      // How far a row falls short of 32 points.
      std::max(0.0, std::log2(32.0 /
                              std::max(1LL, P.Space.extent(Region.axes - 1)))),
      P.Space.InterleavedBytes ? 1.0 : 0.0,
      hasUnalignedRows(P.Inst) ? 1.0 : 0.0, savedByPackedLoops(P)};
}

Features configurationFeatures(const Problem &P, const Candidate &C,
                               const Candidate &Start) {
  const Configuration &Variant = C.Setting, &Base = Start.Setting;
  const bool Sweeps = Variant.sweeps();
  const int Lead = leadingAxis(P.Space, Variant);
  auto WidthOf = [&](const Configuration &Each) {
    return std::max<double>(
        1, std::min(Each.Tile[1 + Lead], P.Space.extent(Lead)));
  };
  auto DepthOf = [&](const Configuration &Each) {
    return std::max<double>(1, Sweeps
                                   ? std::min(Each.Tile[1], P.Space.extent(0))
                                   : Each.Wavefront[Lead]);
  };
  const double WorkingSet = Sweeps ? 1 : workingSetOf(P, Variant);
  return {std::log2(C.StepSeconds / Start.StepSeconds),
          std::log2(WidthOf(Variant) / WidthOf(Base)),
          std::log2(DepthOf(Variant) / DepthOf(Base)),
          std::log2(1.0 * Variant.Threads / Base.Threads),
          std::log2(1.0 * Variant.GroupSize / Base.GroupSize),
          Variant.Divides ? 1.0 : 0.0,
          1 / reuseOf(P, Variant), // The inverse of the tile's intensity.
          excess(WorkingSet, P.Target.SecondCache * Variant.GroupSize),
          excess(WorkingSet, cacheFor(P.Target, Variant))};
}

} // namespace stencilc::runtime
