// Memory-based dependences: the order that the points of a region must keep,
// given its real storage. Flow, anti and output dependences count alike.
#ifndef STENCILC_ANALYSIS_DEPENDENCES_H
#define STENCILC_ANALYSIS_DEPENDENCES_H

#include "ir/Region.h"

#include <memory>

namespace stencilc::analysis {

/// Inclusive bounds on a dependence distance; unset where there is none.
struct DistanceRange {
  std::optional<int64_t> Least, Most;

  bool isZero() const { return Least == 0 && Most == 0; }
  bool mayBeZero() const { return Least <= 0 && (!Most || Most >= 0); }
};

/// From points of stage `From` to later points of stage `To` that access the
/// same element.
struct Dependence {
  int From = 0, To = 0;
  bool Anti = false;      ///< A load, then a store.
  int64_t LeastSteps = 0; ///< The least distance in time.
  std::array<DistanceRange, ir::MaxAxes> Distance{};

  /// Whether a loop of the stage's own nest carries it, within one step.
  bool isCarried() const { return From == To && LeastSteps == 0; }
};

/// An axis with periodic boundaries on [Lo, Hi). Distances along it are taken
/// the short way round, which is well defined if it has `LeastPoints` points.
struct PeriodicDimension {
  ir::Expr Lo = nullptr, Hi = nullptr;
  int64_t LeastPoints = 0;
};

/// See DistanceSets.h, which needs isl's headers.
struct DistanceSets;

struct Dependences {
  std::vector<Dependence> All;
  std::array<std::optional<PeriodicDimension>, ir::MaxAxes> Periodic{};
  std::shared_ptr<const DistanceSets> Exact;
  /// If set, `All` has only those that are carried, for this reason.
  std::optional<ir::NotApplicable> WhyOnlyCarried{};
};

struct DependenceOptions {
  /// Otherwise no axis counts as periodic, and a load that wraps round has its
  /// full distance.
  bool UnrollsPeriods = true;
  /// Leaves out the parameters for which a dense stage with fixed bounds has no
  /// rows. The runtime runs such a loop as written.
  bool AssumesRows = false;
  /// Finds only those that are carried, in time linear in the stages.
  bool OnlyCarried = false;
};

/// Relates every two accesses of which one is a store:
///
///   v[i] = u[i-1] + u[i+1];   =>   flow and anti dependences, each at
///   swap(u, v);                    distance -1 and +1 after 1 step or more
///
/// Fails if isl passes its budget of operations.
ir::Result<Dependences> findDependences(const ir::Region &R,
                                        const DependenceOptions &Options = {});

/// All the dependences if hyperplanes are worth deriving from them, and
/// otherwise only those that are carried. The runtime can then still find tiles
/// for itself: see runtime/chain/Schedule.h.
ir::Result<Dependences> findUsefulDependences(const ir::Region &R);

/// Such as "1", "-2..0", or "0.." if it has no upper bound.
std::string print(const DistanceRange &Range);
std::string printDistance(const ir::Region &R, const Dependence &D);
/// One line for each distinct dependence.
std::string print(const ir::Region &R, const std::vector<Dependence> &All);

} // namespace stencilc::analysis

#endif
