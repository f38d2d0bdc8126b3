// The syntax of a compiler's options, taken from Clang's own table.
#ifndef STENCILC_DRIVER_OPTIONTABLE_H
#define STENCILC_DRIVER_OPTIONTABLE_H

#include "driver/Command.h"

#include <span>

namespace stencilc::driver {

/// Removes from the front of `Rest` one input, or one option with its values.
/// A long spelling becomes the usual one, which GCC and Clang both accept:
///
///   --write-dependencies  =>  -MD        --include-directory=x  =>  -I x
///
/// Every input is an `OtherInput`. Throws a `MissingValue`.
Argument takeArgument(std::span<const std::string> &Rest);

} // namespace stencilc::driver

#endif
