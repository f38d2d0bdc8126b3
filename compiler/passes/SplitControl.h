// Makes every spelling of a convergence test a test after the stages.
#ifndef STENCILC_PASSES_SPLITCONTROL_H
#define STENCILC_PASSES_SPLITCONTROL_H

#include "ir/Region.h"

namespace stencilc::passes {

/// Moves a test of earlier steps' reductions from the top of a step to the end
/// of the step before, and simplifies the carried scalars by the knowledge that
/// a step which is followed by another did not stop the loop:
///
///   if (done) break;                 if (step == 0 && done) break;
///   e = sweep();                =>   e = sweep();
///   if (e < tol) done = 1;           if (e < tol || done) return to the loop;
///
/// It changes nothing if the steps must run one at a time in any case.
void splitControl(ir::Region &R);

} // namespace stencilc::passes

#endif
