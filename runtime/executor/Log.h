// The line that STENCILC_LOG=1 prints for each invocation of a region.
#ifndef STENCILC_RUNTIME_EXECUTOR_LOG_H
#define STENCILC_RUNTIME_EXECUTOR_LOG_H

#include "core/Instance.h"
#include "core/Settings.h"

#include "tiling/Scheduler.h"

#include <cstdio>
#include <string>

namespace stencilc::runtime {

/// A count of steps for each strategy.
class StepCounts {
public:
  Int &operator[](const Strategy &S) { return Counts[placeOf(S)]; }
  Int operator[](const Strategy &S) const { return Counts[placeOf(S)]; }

private:
  static size_t placeOf(const Strategy &S) {
    const auto All = tiling::strategies();
    return std::ranges::find(All, &S) - All.begin();
  }

  std::array<Int, tiling::MostStrategies> Counts{};
};

/// What happened between entering a loop and leaving it.
struct Record {
  /// By strategy. Steps as written count only until the entry declines all.
  StepCounts Steps{};
  Int Probes = 0;     ///< Further steps, which ran as written to be timed.
  Int Undone = 0;     ///< Further steps, which tiles ran too soon or in vain.
  double Updates = 0; ///< In batches.
  double UpdatesAtRest = 0;    ///< Those among them that were left out.
  double UpdatesAsWritten = 0; ///< Those of all other steps, probes included.
  double Start = 0;
  Configuration Longest{}; ///< Of the longest run of computed steps.
  Int LongestSteps = 0;
  tiling::ThreadTimes Times{};
  int Trials = 0;     ///< That the tuner timed.
  bool Tuned = false; ///< A tuner's winner took the place of the prediction.
  const char *Reason = nullptr;     ///< Why steps ran as written.
  const char *SkipReason = nullptr; ///< Why steps were not skipped.
  int LimitLine = 0; ///< Of the statement that last ended a run of steps.
  /// The name of a device that ran steps, which the log gives in place of a
  /// strategy; and its key=value pairs, each after a space.
  const char *Device = nullptr;
  std::string DevicePairs{};
  std::string Ranks{}; ///< The MPI library's pairs, each after a space.
};

/// The strategy that took the most steps, and `original` only if no other took
/// any.
const Strategy &mainStrategy(const Record &Log);

const char *nameOfMainStrategy(const Record &Log);

/// A line that starts with `Kind` and "region=FILE:LINE". It goes out in one
/// write, so that the lines of several threads or ranks do not mix.
class LogLine {
public:
  LogLine(const char *Kind, const stencilc_region &Region);
  LogLine(const LogLine &) = delete;
  ~LogLine();

  [[gnu::format(printf, 2, 3)]] void add(const char *Format, ...);
  /// Adds a pair with the reason's word: see Reasons.h.
  void addReason(const char *Key, const char *Reason);

private:
  char *Text = nullptr;
  size_t Length = 0;
  std::FILE *Out; ///< Null if there is no memory for the line.
};

void printRecord(const stencilc_region &Region, const Record &Log);

} // namespace stencilc::runtime

#endif
