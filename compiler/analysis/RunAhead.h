// Evaluating the loop's scalar control ahead of the stages, perhaps for steps
// that never come.
#ifndef STENCILC_ANALYSIS_RUNAHEAD_H
#define STENCILC_ANALYSIS_RUNAHEAD_H

#include "ir/Region.h"

namespace stencilc::analysis {

/// `E` with integer divisions that cannot trap: where C leaves one undefined,
/// the divisor is 1.
ir::Expr withTotalDivisions(ir::Expr E);

/// Whether the scalar control of a step can only run once the reductions of the
/// step before are known. Either it uses them, or it reads memory that need not
/// exist for the steps after the last.
bool controlWaits(const ir::Region &R);

} // namespace stencilc::analysis

#endif
