// Runs many sweeps of a stencil through the tiling library.
#ifndef STENCILC_SPECTRAL_TILEDSWEEPS_H
#define STENCILC_SPECTRAL_TILEDSWEEPS_H

#include "base/FunctionRef.h"
#include "spectral/Method.h"

namespace stencilc::spectral {

/// Computes one sweep on the segments in [Lo, Hi), where the last coordinate
/// numbers the segments of a row. `Thread` is less than the team's size. It
/// must not throw.
using SweepKernel = runtime::FunctionRef<void(int64_t Sweep, const Point &Lo,
                                              const Point &Hi, int Thread)>;

/// Runs sweeps `First` to `First + Count - 1` over the problem's interior,
/// tiled in time. A sweep may read what the one before wrote within the
/// problem's radius, and overwrite what that one read. It accesses
/// `BytesPerPoint` bytes of arrays for each point.
///
/// Tiles never split a segment, so the same instructions compute a point
/// whatever the tiles and threads are, and the result does not depend on them.
void runTiledSweeps(const Problem &P, const Job &Work, double BytesPerPoint,
                    int64_t First, int64_t Count, SweepKernel Compute);

} // namespace stencilc::spectral

#endif
