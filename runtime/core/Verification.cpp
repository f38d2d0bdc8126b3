#include "core/Verification.h"

#include "core/Machine.h"

#include <cstdio>
#include <new>

namespace stencilc::runtime {

/// Whether the steps on offer may reach past the end of the user's arrays,
/// because only a reduction says when they stop.
static bool mayOutgrowArrays(const Run &R) {
  const stencilc_region &Region = *R.Region;
  return Region.stops && !Region.steps &&
         (std::ranges::any_of(R.stages(), moves) ||
          std::any_of(Region.buffers, Region.buffers + Region.buffer_count,
                      [](const stencilc_buffer &B) { return B.by_step; }));
}

void Verification::save(const Run &R, Int Steps) {
  const double Start = secondsNow();
  if (R.Region->steady) {
    NotCompared = "steady";
  } else if (mayOutgrowArrays(R)) {
    NotCompared = "unknown-size";
  } else {
    try {
      if (Other.take(R, Steps))
        Now = Phase::Saved;
      else
        NotCompared = "unknown-size";
    } catch (const std::bad_alloc &) {
      NotCompared = "out-of-memory";
    }
  }
  Mark = secondsNow();
  Added += Mark - Start;
}

bool Verification::rewind(const Run &R, Int Steps,
                          const stencilc_value *Reduced) {
  if (Now != Phase::Saved)
    return false;
  const double Start = secondsNow();
  Pending = Start - Mark;
  const stencilc_region &Region = *R.Region;
  Pauses = (Region.pause && Region.pause(&R.Block, Steps - 1) >= 0) ||
           (Region.stops && Region.stops(&R.Block, Steps - 1, Reduced));
  Other.exchange();
  Now = Phase::Repeating;
  Repeated = Steps;
  Left = Steps - 1;
  Mark = secondsNow();
  Added += Mark - Start;
  return true;
}

void Verification::settle(const char *Obstacle) {
  Now = Phase::Idle;
  if (Obstacle) {
    NotCompared = Obstacle;
  } else {
    AsWrittenSeconds += secondsNow() - Mark;
    OptimizedSeconds += Pending;
    Compared += Repeated;
    const Difference Found = Other.restore();
    Largest = std::max(Largest, Found.Largest);
    if (Found.Largest > 0)
      Relative = std::max(Relative, Found.Largest / Found.Scale);
  }
  Added += secondsNow() - Mark;
}

/// After a pause the arrays may have been changed, or freed. The program then
/// keeps what the loop as written gave it.
void Verification::settleLate() {
  if (Now == Phase::Repeating)
    settle(Left > 0 ? "stopped-sooner" : Pauses ? "host-statement" : nullptr);
}

bool Verification::takesStep() {
  if (Now == Phase::Repeating && Left > 0) {
    --Left;
    return true;
  }
  settleLate();
  return false;
}

void Verification::swept() {
  if (Now == Phase::Repeating && Left == 0)
    settle(nullptr);
}

void Verification::report(const stencilc_region &Region, const Record &Visit) {
  settleLate();
  const bool Ran = mainStrategy(Visit) != STENCILC_ORIGINAL || Visit.Fpga.Steps;
  LogLine Line("verify ", Region);
  Line.add(" used=%s compared-steps=%lld", nameOfMainStrategy(Visit), Compared);
  if (Compared)
    Line.add(" largest-difference=%.3g relative=%.3g "
             "as-written-seconds=%.6f optimized-seconds=%.6f speedup=%.3g",
             Largest, Relative, AsWrittenSeconds, OptimizedSeconds,
             AsWrittenSeconds / OptimizedSeconds);
  if (const char *Why = Ran ? NotCompared : Visit.Reason)
    Line.add(" not-compared=%s", Why);
}

} // namespace stencilc::runtime
