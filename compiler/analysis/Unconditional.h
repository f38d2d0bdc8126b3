// The accesses that no mask and no branch can keep a stage from making.
#ifndef STENCILC_ANALYSIS_UNCONDITIONAL_H
#define STENCILC_ANALYSIS_UNCONDITIONAL_H

#include "ir/Region.h"

namespace stencilc::analysis {

/// The elements that the source accesses at every point of the stage's domain,
/// in every step.
///
///   v[x] = c[x] ? u[x-1] : 0;      =>   v[x], c[x]
std::vector<ir::Access> unconditionalAccessesOf(const ir::Stage &S);

} // namespace stencilc::analysis

#endif
