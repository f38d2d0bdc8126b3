// The IR as text, for people and for tests.
#ifndef STENCILC_IR_PRINTER_H
#define STENCILC_IR_PRINTER_H

#include "ir/Region.h"

namespace stencilc::ir {

/// All that the region holds, exactly, but for its symbol and for the places of
/// its parts in the source. Step and Item are `$t` and `$item`.
std::string print(const Region &R);
/// For messages: reals are rounded, and a long expression is cut short.
std::string print(const Region &R, Expr E);

} // namespace stencilc::ir

#endif
