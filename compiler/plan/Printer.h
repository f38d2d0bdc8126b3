// A plan as text, for --dump-ir-after and for tests.
#ifndef STENCILC_PLAN_PRINTER_H
#define STENCILC_PLAN_PRINTER_H

#include "plan/Plan.h"

namespace stencilc::plan {

/// What was decided: the strategies that apply, the tiling hyperplanes, and the
/// loops of each stage's kernel.
std::string print(const Plan &P);

} // namespace stencilc::plan

#endif
