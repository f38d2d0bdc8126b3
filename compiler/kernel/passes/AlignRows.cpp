#include "kernel/passes/AlignRows.h"

#include "kernel/Effects.h"
#include "kernel/passes/DelayedStores.h"
#include "kernel/passes/VectorMacros.h"

#include <algorithm>

namespace stencilc::kernel {

/// Whether the body is so short that the loop's own instructions matter.
static bool isShort(const Point &Work) {
  constexpr size_t MostOperations = 40;
  std::vector<Expr> Leaves;
  const std::vector<Expr> Operations = nodesOf(valuesOf(Work), [&](Expr N) {
    const bool IsLeaf =
        N->Kind == Op::Load || N->Kind == Op::Splat || !N->Label.empty();
    if (IsLeaf && !std::ranges::count(Leaves, N))
      Leaves.push_back(N);
    return IsLeaf;
  });
  return Operations.size() + Leaves.size() <= MostOperations;
}

namespace {

class RowAligner {
public:
  explicit RowAligner(const For &Row)
      : Row(Row), Work(*Row.Body[0].as<Point>()) {}

  Block run() {
    Block Result = bounds();
    Point AtEnds = Work;
    const Block Stores =
        updatesInPlace(Work) ? delayStores(AtEnds, Result, End, 3) : Block();
    Expr HasMiddle =
        select(equal(End, integer(0, Int)), less(First, Last), integer(0, Int));
    append(Result,
           {Comment{"Three vectors share this code: the row's first, its last "
                    "aligned one, and its last."},
            overEnds({AtEnds, If{HasMiddle, middle()}})});
    if (!Stores.empty())
      append(Result, {Comment{"They overlap the others, which had to read the "
                              "old values."},
                      overEnds(Stores)});
    return Result;
  }

private:
  /// The aligned vectors start after the first vector and before the last.
  Block bounds() const {
    Expr Ahead = toAligned(Row);
    Expr Room = subtract(add(subtract(Row.End, lanes()), -1), First);
    return {Let{First, add(Row.Begin, Ahead)},
            Let{Last, add(First, binary(ir::Op::BitAnd, Room,
                                        unary(ir::Op::Negate, lanes())))}};
  }

  /// The loop over the overlapping vectors 0, 1 and 2 of the picture in
  /// AlignRows.h. A row with no aligned vector skips number 1.
  For overEnds(Block Body) const {
    Expr Start = select(
        equal(End, integer(0, Int)), Row.Begin,
        select(equal(End, integer(1, Int)), Last, subtract(Row.End, lanes())));
    Body.insert(Body.begin(), Let{Row.Counter, Start});
    return {.Counter = End,
            .Begin = integer(0, Int),
            .End = integer(3, Int),
            .Step = select(less(Last, First), integer(2, Int), integer(1, Int)),
            .Body = std::move(Body),
            .Unroll = 1};
  }

  Block middle() const {
    Expr Counter = variable("x", Long);
    return {
        Comment{"The main loop: the aligned vectors in between."},
        For{.Counter = Counter,
            .Begin = First,
            .End = Last,
            .Step = lanes(),
            .Body = {rewritten(Work, substitution({{Row.Counter, Counter}}))},
            .Kind = For::Form::Aligned,
            .Axis = Row.Axis,
            .Unroll = isShort(Work) ? 2 : 0}};
  }

  const For &Row;
  const Point &Work;
  Expr First = variable("first", Long), Last = variable("last", Long);
  Expr End = variable("end", Int);
};

} // namespace

void alignRows(Function &F) {
  replaceLoops(F.Body, [](For &Loop) -> std::optional<Block> {
    if (Loop.Kind != For::Form::Overlapping)
      return std::nullopt;
    return RowAligner(Loop).run();
  });
}

} // namespace stencilc::kernel
