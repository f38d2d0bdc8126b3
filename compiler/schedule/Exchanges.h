// Tiling hyperplanes for a step whose ranks exchange halos.
#ifndef STENCILC_SCHEDULE_EXCHANGES_H
#define STENCILC_SCHEDULE_EXCHANGES_H

#include "schedule/Hyperplanes.h"

namespace stencilc::schedule {

struct ExchangeSchedule {
  /// For each exchange, the buffers that its field is assumed to hold, in their
  /// roles at the top of a step. The field is only an address, so the runtime
  /// must check in each step that it overlaps no other buffer.
  std::vector<std::vector<int>> Buffers;
  /// The shifts are by operation: the stages and the exchanges in the order in
  /// which a step runs them.
  Hyperplanes Planes;
  /// The conditions on the sizes of periodic axes under which they hold.
  std::array<std::optional<analysis::PeriodicDimension>, ir::MaxAxes>
      Periodic{};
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
