// Tile sizes from the sizes of the caches.
#ifndef STENCILC_RUNTIME_PREDICT_SIZES_H
#define STENCILC_RUNTIME_PREDICT_SIZES_H

#include "core/Machine.h"
#include "predict/Workload.h"
#include "tiles/Family.h"

namespace stencilc::runtime {

struct Problem {
  const Run &R;
  const Workload &Work;
  const Machine &M;
  Int Steps;
  /// The machine that tiles are first sized for: the one that trained the
  /// model.
  const Machine &Reference;
};

/// Factors on the usual width of a tile, and depth of its fronts.
struct Scales {
  double Width = 1, Depth = 1;
};

/// A block size for another cache, which keeps the ratio of the footprint to
/// the cache if the footprint grows with that power of the size (Nesterenko et
/// al., PMAM 2022, Eq. 1).
double scaleToCache(double Size, int Power, double FromCache, double ToCache);

/// The axis along which a tile is `Tile[1 + axis]` wide and reuses its data.
int leadingAxis(const Run &R, stencilc_strategy Strategy);

/// The bytes that a tile needs in the cache if each is to be loaded only once.
double footprintOf(const Problem &P, const Configuration &C);

/// The part of the last cache that the threads of one tile can count on.
double cacheFor(const Machine &M, const Configuration &C);

/// Fills in the sizes that are 0 in `Fixed`, for the strategy, threads and
/// group in `C`: the widest tiles that fit the cache and keep every group busy.
Configuration withSizes(const Problem &P, Configuration C,
                        const TileSizes &Fixed, const Scales &By = {});

} // namespace stencilc::runtime

#endif
