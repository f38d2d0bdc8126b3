#include "spectral/BackOff.h"

#include "spectral/Signals.h"

#include <algorithm>
#include <array>
#include <string_view>

namespace stencilc::spectral {
namespace {

/// What the earlier runs of a region have shown.
struct FailureRecord {
  stencilc_describer *Region = nullptr;
  /// The attempts that have wasted time since the last successful one.
  int Failures = 0;
  /// The stepping time that has yet to pass before the next attempt.
  double Wait = 0;
  const char *Reason = nullptr;
};

} // namespace

/// Finds the region's record. A new region replaces the thread's oldest one.
static FailureRecord &recordOf(stencilc_describer *Region) {
  static thread_local std::array<FailureRecord, 16> Records;
  static thread_local size_t Added = 0;
  auto *Known = std::ranges::find(Records, Region, &FailureRecord::Region);
  return Known != Records.end() ? *Known
                                : Records[Added++ % Records.size()] = {Region};
}

static double steppingTime(const stencilc_fast_forward_request &Request) {
  return Request.steps * Request.step_seconds;
}

static bool asksForFastForward(const stencilc_fast_forward_request &Request) {
  return Request.steady || forcesFastForward(Request);
}

BackOff::BackOff(stencilc_describer *Region,
                 const stencilc_fast_forward_request &First)
    : Region(Region) {
  // A run may have other data than the last, so a few failures prove nothing.
  constexpr int RepeatedFailures = 3;
  const FailureRecord &Record = recordOf(Region);
  if (Record.Failures >= RepeatedFailures &&
      Record.Wait > steppingTime(First) && !asksForFastForward(First)) {
    NextAttempt = Record.Wait;
    Reason = Record.Reason;
  }
}

void BackOff::declined(const stencilc_fast_forward_request &Request,
                       const char *Why, double Wasted) {
  const double Stepping = steppingTime(Request);
  // If the user asked for fast-forwarding, every short request is attempted.
  if (Wasted > 0 && !(asksForFastForward(Request) && Stepping < SliceSeconds))
    NextAttempt = Stepped + Wasted / WastedShare;
  Stepped += std::min(Stepping, SliceSeconds);
  // The last few steps of a run are always too few to skip. That reason must
  // not hide an earlier and more informative one in the log.
  if (!Reason ||
      std::string_view(Why) != stencilc_status_name(STENCILC_STEPPING_WINS))
    Reason = Why;

  FailureRecord &Record = recordOf(Region);
  Record = {Region, Record.Failures + (Wasted > 0), NextAttempt - Stepped,
            Reason};
}

void BackOff::succeeded() {
  Reason = nullptr;
  recordOf(Region) = {Region};
}

} // namespace stencilc::spectral
