// The line that STENCILC_LOG=1 prints for each visit to a region.
#ifndef STENCILC_RUNTIME_CORE_LOG_H
#define STENCILC_RUNTIME_CORE_LOG_H

#include "fpga/Tally.h"
#include "tiles/Family.h"
#include "tiles/Scheduler.h"

#include <cstdio>
#include <string>

namespace stencilc::runtime {

/// What happened between entering a loop and leaving it.
struct Record {
  /// By strategy. Those as written are not counted after a final refusal.
  std::array<Int, STENCILC_CHEBYSHEV + 1> Steps{};
  double Updates = 0;
  double Start = 0;
  Configuration Longest{}; ///< Of the longest run of computed steps.
  Int LongestSteps = 0;
  Effort Spent{};
  int Trials = 0;     ///< That the tuner timed.
  bool Tuned = false; ///< A tuner's winner took the place of the prediction.
  const char *Reason = nullptr;     ///< Why steps ran as written.
  const char *SkipReason = nullptr; ///< Why steps were not skipped.
  int LimitLine = 0; ///< Of the statement that last ended a run of steps.
  stencilc_fpga_tally Fpga{};
  std::string Ranks{}; ///< The MPI library's pairs, each after a space.
};

/// The strategy that took the most steps, and `original` only if no other took
/// any.
stencilc_strategy mainStrategy(const Record &Visit);

const char *nameOfMainStrategy(const Record &Visit);

/// A line that starts with `Kind` and "region=FILE:LINE". It goes out in one
/// write, so that the lines of several threads or ranks do not mix.
class LogLine {
public:
  LogLine(const char *Kind, const stencilc_region &Region);
  LogLine(const LogLine &) = delete;
  ~LogLine();

  [[gnu::format(printf, 2, 3)]] void add(const char *Format, ...);

private:
  char *Text = nullptr;
  size_t Length = 0;
  std::FILE *Out; ///< Null if there is no memory for the line.
};

void printRecord(const stencilc_region &Region, const Record &Visit);

/// Such as "32x64x*": steps, then each axis, with a star for no limit.
std::string formatTile(const Configuration &C, int Axes);

} // namespace stencilc::runtime

#endif
