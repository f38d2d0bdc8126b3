// Steps that are written in two passes: `d = laplacian(u)`, then `u += r * d`.
#ifndef STENCILC_ANALYSIS_INCREMENTS_H
#define STENCILC_ANALYSIS_INCREMENTS_H

#include "ir/Region.h"

namespace stencilc::analysis {

/// Turns each such pair of stages into a sweep and a copy-back, by letting the
/// first store the new value. Stages and stores keep their numbers. The result
/// is for analysis only: it differs from `R` in what the scratch array holds,
/// and lacks any contribution that would notice.
ir::Region foldIncrements(ir::Region R);

} // namespace stencilc::analysis

#endif
