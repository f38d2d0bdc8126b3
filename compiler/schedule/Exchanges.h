// Tiling hyperplanes for a step whose ranks exchange halos.
#ifndef STENCILC_SCHEDULE_EXCHANGES_H
#define STENCILC_SCHEDULE_EXCHANGES_H

#include "schedule/Hyperplanes.h"

namespace stencilc::schedule {

struct ExchangeTiling {
  /// Stages that are assumed to update the boundary of the whole grid, and so
  /// to access no row that an exchange moves. The runtime must check that.
  std::vector<int> BoundaryStages{};
  /// The shifts are by operation: the stages and the exchanges in the order in
  /// which a step runs them. No hyperplane crosses a periodic axis.
  std::vector<Hyperplane> Legal{};
};

struct ExchangeSchedule {
  /// For each exchange, the buffers that its field is assumed to hold, in their
  /// roles at the top of a step. The field is only an address, so the runtime
  /// must check in each step that it overlaps no other buffer.
  std::vector<std::vector<int>> Buffers;
  /// Stages that close a periodic axis 0 by a local copy, as a program does
  /// when it has one rank. They are assumed not to run, which the runtime must
  /// check.
  std::vector<int> IdleStages;
  /// The last has no boundary stages. One before it has flatter hyperplanes, or
  /// smaller shifts.
  std::vector<ExchangeTiling> Tilings;
};

/// An exchange reads the sender's rows and stores the receiver's halo at the
/// same global point. So it acts as a copy in place, at any point of the field:
///
///   exchange(u);              =>   t + x0 shifts 0 1
///   v[i] = u[i-1] + u[i+1];        t - x0 shifts 0 1
///   swap(u, v);
///
/// Every dependence is then between two operations on one rank's arrays, and as
/// the result holds for all values of the parameters, it holds on every rank.
ir::Result<ExchangeSchedule> scheduleExchanges(const ir::Region &R);

std::string print(const ir::Region &R, const ExchangeSchedule &Schedule);

} // namespace stencilc::schedule

#endif
