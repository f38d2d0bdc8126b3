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
  /// The attempts that have wasted time since the last jump.
  int Failures = 0;
  /// The stepping time that has yet to pass before the next.
  double Wait = 0;
  const char *Reason = nullptr;
};

} // namespace

/// The oldest of the thread's records gives way to a new region.
static FailureRecord &recordOf(stencilc_describer *Region) {
  static thread_local std::array<FailureRecord, 16> Records;
  static thread_local size_t Added = 0;
  auto *Known = std::ranges::find(Records, Region, &FailureRecord::Region);
  return Known != Records.end() ? *Known
                                : Records[Added++ % Records.size()] = {Region};
}

static double steppingTime(const stencilc_skip &Offer) {
  return Offer.steps * Offer.step_seconds;
}

static bool asksForJump(const stencilc_skip &Offer) {
  return Offer.steady || forcesJump(Offer);
}

BackOff::BackOff(stencilc_describer *Region, const stencilc_skip &First)
    : Region(Region) {
  // A run may have other data than the last, so a few failures prove nothing.
  constexpr int Habitual = 3;
  const FailureRecord &Record = recordOf(Region);
  if (Record.Failures >= Habitual && Record.Wait > steppingTime(First) &&
      !asksForJump(First)) {
    NextAttempt = Record.Wait;
    Reason = Record.Reason;
  }
}

void BackOff::declined(const stencilc_skip &Offer, const char *Why,
                       double Wasted) {
  const double Stepping = steppingTime(Offer);
  // Where a jump was asked for, each new stretch of steps gets its attempt.
  if (Wasted > 0 && !(asksForJump(Offer) && Stepping < SliceSeconds))
    NextAttempt = Stepped + Wasted / WastedShare;
  Stepped += std::min(Stepping, SliceSeconds);
  // The last few steps of a run are too few to skip, which is not the news.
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
