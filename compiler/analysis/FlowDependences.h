// Value-based dependences: which store gave the value that a load reads
// (Feautrier, 1991).
#ifndef STENCILC_ANALYSIS_FLOWDEPENDENCES_H
#define STENCILC_ANALYSIS_FLOWDEPENDENCES_H

#include "analysis/Dependences.h"

namespace stencilc::analysis {

/// From the last store to an element to a load of it.
struct FlowDependence : Dependence {
  /// The greatest distance in time; unset if there is none.
  std::optional<int64_t> MostSteps;
};

/// Where the values of one load come from, for any values of the parameters.
struct LoadSources {
  int Stage = 0;
  ir::Access Element;
  /// One for each stage that may have stored the value. A conditional or sparse
  /// store may not happen, so the store before it is listed too.
  std::vector<FlowDependence> Stores{};
  /// It may read what the array held on entry, in the steps up to
  /// `LastInitialStep`, or in every step if that is unset.
  bool ReadsInitial = false;
  std::optional<int64_t> LastInitialStep{};
};

/// One entry for each distinct load of a buffer that the region writes.
using FlowDependences = std::vector<LoadSources>;

/// Unlike `findDependences` it leaves out stores that are overwritten first:
///
///   f[i] = a[i];        =>   the load of f has the second stage as its only
///   f[i] = b[i];             source, at distance 0 in the same step
///   u[i] = f[i];
///
/// Distances are between stored coordinates, on a periodic axis too. Fails if
/// isl passes its budget of operations.
ir::Result<FlowDependences> findFlowDependences(const ir::Region &R);

std::string print(const ir::Region &R, const FlowDependences &Flow);

} // namespace stencilc::analysis

#endif
