#include "kernel/passes/OverrunRows.h"

#include "kernel/passes/VectorMacros.h"

namespace stencilc::kernel {

static Block overrun(For Row) {
  // Bit n of these stands for lane n.
  Expr Wanted = variable("wanted", Int, Mutable), All = integer(-1, Int);
  Expr First = variable("first", Long), Last = variable("last", Long);
  Expr OfLast = variable("of_last", Int);
  Point &Work = *Row.Body[0].as<Point>();
  Expr Ahead = toAligned(Row);
  const auto LanesBelow = [](Expr Count) {
    return intrinsic("STENCILC_LANES_BELOW", {Count}, Int);
  };
  Block Result = {Let{First, subtract(add(Row.Begin, Ahead), lanes())},
                  Let{Last, add(First, binary(ir::Op::BitAnd,
                                              add(subtract(Row.End, First), -1),
                                              unary(ir::Op::Negate, lanes())))},
                  Let{OfLast, LanesBelow(subtract(Row.End, Last))},
                  Let{Wanted, unary(ir::Op::Complement,
                                    LanesBelow(subtract(Row.Begin, First)))}};
  for (Assign &Each : Work.Assignments)
    Each.Condition = binary(ir::Op::BitAnd, Wanted,
                            select(equal(Row.Counter, Last), OfLast, All));
  Row.Body.emplace_back(Assign{Wanted, All});
  Row.Begin = First;
  Row.Kind = For::Form::Aligned;
  Row.Unroll = 1;
  Result.emplace_back(std::move(Row));
  return Result;
}

void overrunRows(Function &F) {
  if (F.Loops && F.Loops->Row == Schedule::Vectors::Overrunning)
    replaceLoops(F.Body, [](For &Loop) -> std::optional<Block> {
      if (Loop.Kind != For::Form::Overlapping)
        return std::nullopt;
      return overrun(std::move(Loop));
    });
}

} // namespace stencilc::kernel
