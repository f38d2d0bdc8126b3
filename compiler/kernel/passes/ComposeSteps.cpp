#include "kernel/passes/ComposeSteps.h"

#include "kernel/passes/VectorMacros.h"

namespace stencilc::kernel {

void composeSteps(Function &F) {
  if (!F.Loops || F.Loops->Steps == 1)
    return;
  const Schedule &Loops = *F.Loops;
  Expr X = Loops.Counters[0];
  forEach<Point>(F.Body, [&](Point &Work) {
    Expr &Value = Work.Assignments[0].Value;
    Expr OneStep = Value;
    for (int Step = 1; Step < Loops.Steps; ++Step) {
      Expr Before = unfused(Value);
      Value = Rewriter([&](Expr N) {
        return N->Kind == Op::Element && N->Number == Loops.EvolvingBuffer
                   ? substitution({{X, N->Operands[0]}})(Before)
                   : N;
      })(OneStep);
    }
  });
}

} // namespace stencilc::kernel
