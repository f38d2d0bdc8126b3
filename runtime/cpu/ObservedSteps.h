// Steps of which more is wanted than the arrays at their end: the reductions of
// each step, or the values that some elements go through.
#ifndef STENCILC_RUNTIME_CPU_OBSERVEDSTEPS_H
#define STENCILC_RUNTIME_CPU_OBSERVEDSTEPS_H

#include "cpu/CpuExecutor.h"
#include "cpu/PartialResults.h"
#include "cpu/WriteLog.h"

namespace stencilc::runtime {

/// Whether the chosen configuration has tiles that `tileObserved` can run.
bool hasTimeTiles(const HostState &Host);

/// Computes steps in the chosen tiles, and returns how many: all, or fewer if
/// memory ran out. Those for which `Partial` is wanted compute their reductions
/// in any order. It may be null.
Int tileObserved(HostState &Host, Range Steps, PartialResults *Partial,
                 WriteLog &Stores);

/// Adds steps that `tileObserved` has computed, and that stand, to the log.
void countTiled(HostState &Host, Int Steps);

/// Computes a step one stage after another. Unless `Reduced` is null, it is as
/// `Executor::reduce`.
bool sweepObserved(HostState &Host, Int Step, stencilc_value *Reduced,
                   WriteLog &Stores);

} // namespace stencilc::runtime

#endif
