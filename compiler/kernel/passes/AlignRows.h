// Aligned stores, with an overlapping vector at each end of a row.
#ifndef STENCILC_KERNEL_PASSES_ALIGNROWS_H
#define STENCILC_KERNEL_PASSES_ALIGNROWS_H

#include "kernel/Function.h"

namespace stencilc::kernel {

/// Replaces each Overlapping loop by the vectors whose stores are aligned, and
/// by one at each end of the row that overlaps them.
///
///   lo    first             last     hi
///   |-----|-----|-----|-----|-----|--|
///   [  0  ][   the Aligned  ][  1 ]
///                              [  2  ]
///
/// The row is read from left to right, as processors prefetch it. Vectors 0, 1
/// and 2 share one copy of the code, so the Aligned loop runs inside the loop
/// over them. If the row is updated in place they are stored last, so that a
/// point which is computed twice comes from the old values both times.
void alignRows(Function &F);

} // namespace stencilc::kernel

#endif
