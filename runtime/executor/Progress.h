// STENCILC_PROGRESS=1: how far a long invocation has come, and the time left.
#ifndef STENCILC_RUNTIME_EXECUTOR_PROGRESS_H
#define STENCILC_RUNTIME_EXECUTOR_PROGRESS_H

#include "base/Box.h"

namespace stencilc::runtime {

/// Does nothing unless the setting is on.
class Progress {
public:
  explicit Progress(const stencilc_region &Region);

  /// At most this many steps remain.
  void expect(Int Steps) { Total = Done + Steps; }

  void ran(Int Steps);

  /// Between these two, what is computed is not the loop's own steps.
  void startSkipping() { Skipping = true; }
  void skipped(Int Steps);

  /// When the loop is left.
  void finish();

private:
  void print(double Seconds, bool Finished);

  const stencilc_region &Region;
  bool On;
  bool Skipping = false, Printed = false;
  double Start = 0;
  double Due; ///< The seconds after which to print again.
  Int Done = 0, Total = Unbounded;
};

} // namespace stencilc::runtime

#endif
