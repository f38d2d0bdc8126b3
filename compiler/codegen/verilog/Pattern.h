// Whether a region's loops and accesses can be streamed.
#ifndef STENCILC_CODEGEN_VERILOG_PATTERN_H
#define STENCILC_CODEGEN_VERILOG_PATTERN_H

#include "ir/Region.h"

namespace stencilc::verilog {

/// Whether `E` is the same at all points of all steps.
bool isInvariant(const ir::Region &R, ir::Expr E);

/// Checks for the pattern of section 3 of Niu et al.: constant boxes of points,
/// and floating-point arrays accessed at constant offsets. The arithmetic is
/// checked later, by `findDataflow`.
std::optional<ir::RejectReason> checkPattern(const ir::Region &R);

} // namespace stencilc::verilog

#endif
