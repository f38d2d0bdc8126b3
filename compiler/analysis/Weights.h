// Whether weights that are spelt differently are equal.
#ifndef STENCILC_ANALYSIS_WEIGHTS_H
#define STENCILC_ANALYSIS_WEIGHTS_H

#include "analysis/LinearForm.h"

namespace stencilc::analysis {

/// True only if the sums are equal for all values of their leaves. The weights
/// are as `weightLeaf` describes; null stands for 0.
bool haveEqualSums(const std::vector<ir::Expr> &Left,
                   const std::vector<ir::Expr> &Right);

} // namespace stencilc::analysis

#endif
