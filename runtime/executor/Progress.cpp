#include "executor/Progress.h"

#include "base/Machine.h"
#include "executor/Log.h"

#include <cstdio>

namespace stencilc::runtime {

constexpr double LeastGap = 0.5;

Progress::Progress(const stencilc_region &Region)
    : Region(Region), On(settings().Progress), Start(On ? secondsNow() : 0),
      Due(LeastGap) {}

void Progress::ran(Int Steps) {
  if (!On)
    return;
  Done += Skipping ? 0 : Steps;
  const double Seconds = secondsNow() - Start;
  if (Seconds < Due || Done >= Total)
    return;
  print(Seconds, false);
  // Some twenty lines for each tenfold of time keep a long job's log short.
  Due = Seconds + std::max(LeastGap, Seconds / 8);
}

void Progress::skipped(Int Steps) {
  Skipping = false;
  ran(Steps);
}

void Progress::finish() {
  if (Printed)
    print(secondsNow() - Start, true);
}

void Progress::print(double Seconds, bool Finished) {
  Printed = true;
  LogLine Line("progress ", Region);
  Line.add(" step=%lld", Done);
  const bool Ends = Region.control.steps && Total < Unbounded;
  const double Share =
      Finished ? 1 : static_cast<double>(Done) / static_cast<double>(Total);
  if (Ends || Finished)
    Line.add("/%lld done=%d%%", Finished ? Done : Total,
             static_cast<int>(100 * Share));
  Line.add(" elapsed=%.1fs", Seconds);
  if (Skipping)
    Line.add(" left=unknown (skipping steps)");
  else if (!Finished && Ends && Done > 0)
    Line.add(" %s=%.1fs", Region.convergence.stops ? "left-at-most" : "left",
             Seconds / Share - Seconds);
  else if (!Finished)
    Line.add(" left=unknown");
}

} // namespace stencilc::runtime
