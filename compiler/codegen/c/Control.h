// The scalar functions of a region's descriptor: bounds, guards and the loop's
// control.
#ifndef STENCILC_CODEGEN_C_CONTROL_H
#define STENCILC_CODEGEN_C_CONTROL_H

#include "codegen/c/Writer.h"
#include "plan/Descriptor.h"

#include <set>

namespace stencilc::codegen {

/// Defines the functions that the region needs, each named `R.Symbol`, an
/// underscore and its field in `stencilc_region`. Returns those fields.
std::set<std::string> emitControl(Writer &Out, const plan::Plan &P,
                                  const plan::Descriptor &D);

/// A C string literal with the bytes of `Text`.
std::string stringLiteral(const std::string &Text);

} // namespace stencilc::codegen

#endif
