#include "kernel/passes/JoinVectors.h"

namespace stencilc::kernel {

static void joinIn(For &Loop, int LaneBytes) {
  constexpr int64_t CacheLine = 64;
  Expr X = Loop.Counter;
  Rewriter Join([&](Expr N) {
    if (N->Kind != Op::Load || !N->has(Padded) || !N->ValueType.hasLanes() ||
        ir::sizeOf(N->ValueType.Element) != LaneBytes)
      return N;
    const std::optional<Shifted> At = asShifted(N->Operands[1]);
    if (!At || At->Variable != X)
      return N;
    // A stage of a fused loop may trail the counter by whole lines.
    const int64_t Offset = At->Offset % (CacheLine / LaneBytes);
    if (Offset == 0)
      return N;
    Expr Near = add(X, At->Offset - Offset);
    const auto LoadAt = [&](Expr Index) {
      return withOperands(N, {N->Operands[0], Index});
    };
    const bool IsAhead = Offset > 0;
    return intrinsic("STENCILC_NEIGHBOURS",
                     {integer(LaneBytes, Int),
                      LoadAt(IsAhead ? Near : subtract(Near, lanes())),
                      LoadAt(IsAhead ? add(Near, lanes()) : Near),
                      IsAhead ? integer(Offset) : add(lanes(), Offset), N},
                     N->ValueType);
  });
  forEach<Point>(Loop.Body, [&](Point &Work) {
    for (Assign &Each : Work.Assignments)
      Each.Value = Join(Each.Value);
  });
}

void joinVectors(Function &F) {
  forEach<For>(F.Body, [&](For &Loop) {
    const bool IsWhole = F.Loops && F.Loops->Row == Schedule::Vectors::Whole &&
                         Loop.Counter == F.Loops->Counters.back();
    if ((Loop.Kind == For::Form::Padded || IsWhole) && F.LaneBytes >= 4)
      joinIn(Loop, F.LaneBytes);
  });
}

} // namespace stencilc::kernel
