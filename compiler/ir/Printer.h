// The IR as text, for people and for tests.
#ifndef STENCILC_IR_PRINTER_H
#define STENCILC_IR_PRINTER_H

#include "ir/Region.h"

namespace stencilc::ir {

std::string print(const Region &R);
/// A long expression is cut short.
std::string print(const Region &R, Expr E);

} // namespace stencilc::ir

#endif
