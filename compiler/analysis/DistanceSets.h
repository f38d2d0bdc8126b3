// The distances of dependences as isl sets.
#ifndef STENCILC_ANALYSIS_DISTANCESETS_H
#define STENCILC_ANALYSIS_DISTANCESETS_H

#include "analysis/Dependences.h"
#include "analysis/Polyhedral.h"

namespace stencilc::analysis {

/// Distances beyond this count as unbounded.
constexpr long FarthestDistance = 1 << 20;

struct DistanceSets {
  IslContext Context = makeIslContext();
  /// In the order of Dependences::All: the vectors [steps, x0, ...] from the
  /// source to the target that occur for some value of the parameters.
  /// Along a periodic dimension they are taken the short way round.
  std::vector<isl::set> Each;
};

/// Unset for infinity, and beyond `FarthestDistance`.
std::optional<int64_t> finiteBound(const isl::val &Value);

/// The dependence whose bounds are those of a set of distances, which must not
/// be empty.
Dependence boundDistances(int From, int To, const isl::set &Distances);

} // namespace stencilc::analysis

#endif
