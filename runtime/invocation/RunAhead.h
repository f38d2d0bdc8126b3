// Runs the time loop's scalar control ahead of its stages, to find how many
// steps may run before control must return to the user's loop.
#ifndef STENCILC_RUNTIME_INVOCATION_RUNAHEAD_H
#define STENCILC_RUNTIME_INVOCATION_RUNAHEAD_H

#include "core/Instance.h"
#include "core/StorageCache.h"
#include "core/SumCheck.h"

namespace stencilc::runtime {

struct Horizon {
  Int Steps = 0;
  /// If there are none: one word for why the next step runs as written.
  const char *Reason = nullptr;
  /// The line of the synchronisation point that ended the steps early, or 0.
  int Line = 0;
  /// The control set `errno` or a floating-point flag, though perhaps in a step
  /// that will never run.
  bool ControlRaised = false;
};

/// The steps, at most `Limit`, for which the guards hold and no synchronisation
/// point comes. It records their carried scalars and binds their footprints.
/// `MaySkip` makes it worth looking much further. Throws `std::bad_alloc`.
Horizon findHorizon(Instance &Inst, StorageCache &Checks, Int Limit,
                    bool MaySkip, SumChecker &Sums);

/// Runs the control of the steps that did run once more, so that what it raises
/// in them, and in no later one, counts as the loop's own.
void raiseControlEffects(Instance &Inst, Int Steps);

} // namespace stencilc::runtime

#endif
