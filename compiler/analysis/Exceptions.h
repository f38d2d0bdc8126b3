// What an operation can do besides giving its value.
#ifndef STENCILC_ANALYSIS_EXCEPTIONS_H
#define STENCILC_ANALYSIS_EXCEPTIONS_H

#include "ir/Region.h"

namespace stencilc::analysis {

/// `E` with integer divisions that cannot trap: where C leaves one undefined,
/// the divisor is 1. This is for code that runs ahead of the loop, perhaps for
/// steps that never come.
ir::Expr withTotalDivisions(ir::Expr E);

/// Whether the scalar control of a step can only run once the reductions of the
/// step before are known. Either it uses them, or it reads memory that need not
/// exist for the steps after the last.
bool controlWaits(const ir::Region &R);

} // namespace stencilc::analysis

#endif
