#include "kernel/passes/PeelEnds.h"

#include "kernel/Effects.h"
#include "kernel/passes/DelayedStores.h"
#include "kernel/passes/VectorMacros.h"

namespace stencilc::kernel {

static Block peelRow(const For &Row) {
  const Point &Work = *Row.Body[0].as<Point>();
  Expr First = variable("first", Long), Last = variable("last", Long);
  Expr End = variable("end", Int), Counter = variable("x", Long);
  Expr Ahead = toAligned(Row);
  Block Result = {
      Let{First,
          add(Row.Begin, binary(ir::Op::BitAnd, Ahead, add(lanes(), -1)))},
      Let{Last, add(First, binary(ir::Op::BitAnd, subtract(Row.End, First),
                                  unary(ir::Op::Negate, lanes())))}};
  const auto OverEnds = [&](Block Body) {
    Body.insert(
        Body.begin(),
        Let{Row.Counter, select(End, subtract(Row.End, lanes()), Row.Begin)});
    return For{.Counter = End,
               .Begin = equal(First, Row.Begin),
               .End = add(less(Last, Row.End), integer(1, Int)),
               .Step = integer(1, Int),
               .Body = std::move(Body),
               .Unroll = 1};
  };
  Point AtEnds = Work;
  const Block Stores =
      updatesInPlace(Work) ? delayStores(AtEnds, Result, End, 2) : Block();
  append(Result,
         {Comment{"The ends that are not aligned."}, OverEnds({AtEnds}),
          For{.Counter = Counter,
              .Begin = First,
              .End = Last,
              .Step = lanes(),
              .Body = {rewritten(Work, substitution({{Row.Counter, Counter}}))},
              .Kind = For::Form::Padded,
              .Axis = Row.Axis,
              .Unroll = Row.Axis == 0 ? 4 : 2}});
  if (!Stores.empty())
    Result.emplace_back(OverEnds(Stores));
  return Result;
}

void peelEnds(Function &F) {
  if (F.Loops && F.Loops->Row == Schedule::Vectors::Packed)
    replaceLoops(F.Body, [](For &Loop) -> std::optional<Block> {
      if (Loop.Kind != For::Form::Overlapping)
        return std::nullopt;
      return peelRow(Loop);
    });
}

} // namespace stencilc::kernel
