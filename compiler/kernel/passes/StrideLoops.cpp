#include "kernel/passes/StrideLoops.h"

namespace stencilc::kernel {

/// The value of `Counter` at which `Sum` is zero, if its coefficient is 1 or
/// -1.
static Expr rootOf(Expr Sum, Expr Counter) {
  if (Sum == Counter)
    return integer(0);
  const bool Adds = Sum->is(ir::Op::Add);
  if ((!Adds && !Sum->is(ir::Op::Subtract)) || Sum->Operands[1] != Counter ||
      contains(Sum->Operands[0], Counter))
    return nullptr;
  return Adds ? unary(ir::Op::Negate, Sum->Operands[0]) : Sum->Operands[0];
}

static void strideLoop(For &Loop) {
  If *Test = Loop.Body.size() == 1 ? Loop.Body[0].as<If>() : nullptr;
  if (!Test || !Test->Else.empty() || Loop.Kind != For::Form::Ascending ||
      constantOf(Loop.Step) != 1 || !Test->Condition->is(ir::Op::Equal))
    return;
  Expr Residue = Test->Condition->Operands[0];
  if (!Residue->is(ir::Op::Remainder) || !constantOf(Residue->Operands[1]) ||
      constantOf(Test->Condition->Operands[1]) != 0)
    return;
  Expr Root = rootOf(Residue->Operands[0], Loop.Counter);
  if (!Root)
    return;
  Loop.Step = Residue->Operands[1];
  Loop.Begin =
      add(Loop.Begin, intrinsic("stencilc_modulo",
                                {subtract(Root, Loop.Begin), Loop.Step}, Long));
  Loop.SkipsPoints = true;
  Block Body = std::move(Test->Then);
  Loop.Body = std::move(Body);
}

void strideLoops(Function &F) { forEach<For>(F.Body, strideLoop); }

} // namespace stencilc::kernel
