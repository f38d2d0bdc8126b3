#include "kernel/passes/Vectorize.h"

#include "kernel/passes/OrderedSums.h"
#include "kernel/passes/PartialVectors.h"
#include "kernel/passes/Widen.h"

#include <algorithm>
#include <utility>

namespace stencilc::kernel {

/// The lanes of a sum start from zero, and those of a maximum or a minimum from
/// the result so far.
static Let startLanes(const Accumulator &Reduction, Expr SoFar) {
  const Type T = Reduction.Running->ValueType;
  const std::string &Name = Reduction.Running->Name;
  if (Reduction.Widens) {
    constexpr Type Half = namedType("stencilc_doubles");
    Expr Nothing = intrinsic("STENCILC_SPLAT",
                             {symbol("stencilc_doubles"), real(-0.0)}, Half);
    return {variable(Name, Half, Mutable), list({Nothing, Nothing}), 2};
  }
  Expr Start = Reduction.Operator != ir::Reduction::Operator::Sum ? SoFar
               : T.isReal() ? real(-0.0, T)
                            : integer(0, T);
  return {variable(Name, vector(T.Element), Mutable), splat(Start)};
}

static Stmt joinLanes(const Accumulator &Reduction, Expr Lanes) {
  Expr Running = Reduction.Running;
  if (Reduction.Widens)
    return Evaluate{intrinsic("STENCILC_ADD_LANES", {Running, Lanes})};
  Expr Lane = variable("lane", Long);
  Expr Own = subscript(Lanes, Lane, Running->ValueType);
  return For{Lane,
             integer(0),
             lanes(),
             integer(1),
             {Assign{Running, combine(Reduction, Running, Own)}}};
}

/// Gives each lane its own accumulators. The scalar ones are read again after
/// the loops, since the fallback adds the rows' tails to the result meanwhile.
static std::unordered_map<Expr, Expr> privatizeAccumulators(Function &F) {
  std::unordered_map<Expr, Expr> PerLane;
  for (const Accumulator &Reduction : F.Loops->Accumulators) {
    Stmt &Start = *std::ranges::find_if(F.Body, [&](const Stmt &S) {
      return S.as<Let>() && S.as<Let>()->Variable == Reduction.Running;
    });
    const Let Scalar = *Start.as<Let>();
    const Let Lanes = startLanes(Reduction, Scalar.Value);
    Start = Lanes;
    PerLane[Reduction.Running] = Lanes.Variable;
    const auto End = std::ranges::find_if(F.Body, [&](const Stmt &S) {
      return S.as<Assign>() && S.as<Assign>()->Target == Reduction.Result;
    });
    F.Body.insert(End, {Scalar, joinLanes(Reduction, Lanes.Variable)});
  }
  return PerLane;
}

/// Makes a loop with a stride count its points, so that its loads and stores
/// are spaced as those of a member of an array of structs are. Returns the
/// column of its first point.
static Expr countPoints(For &Row, Block &Before) {
  Expr First = hold(Before, Row.Begin, "first"), Point = variable("k", Long);
  const int64_t Stride = *constantOf(Row.Step);
  Rewriter Space([&](Expr N) {
    const std::optional<Shifted> Index =
        N->Kind == Op::Load ? asShifted(N->Operands[1]) : std::nullopt;
    if (!Index || Index->Variable != Row.Counter)
      return N;
    const int64_t Spacing = std::max<int64_t>(N->Number, 1);
    Node Spaced =
        *load(add(N->Operands[0],
                  multiply(integer(Spacing), add(First, Index->Offset))),
              Point, N->Flags);
    Spaced.Number = Spacing * Stride;
    return intern(std::move(Spaced));
  });
  rewrite(Row.Body, Space);
  Rewriter Count =
      substitution({{Row.Counter, add(First, multiply(Row.Step, Point))}});
  rewrite(Row.Body, Count);
  Row.End = binary(ir::Op::Divide, add(subtract(Row.End, First), Stride - 1),
                   Row.Step);
  Row.Begin = integer(0);
  Row.Counter = Point;
  return First;
}

static void widenBody(For &Row, const Function &F,
                      const std::unordered_map<Expr, Expr> &PerLane) {
  if (!F.Loops->SumsInOrder)
    return forEach<Point>(Row.Body, [&](Point &Work) {
      Work = widen(Work, Row.Counter, F.LaneBytes, PerLane);
    });
  Point Work = *Row.Body[0].as<Point>();
  LaneLoop Sums = splitOrderedSums(Work, F.Loops->Accumulators);
  Row.Body = std::move(Sums.Before);
  append(Row.Body,
         {widen(Work, Row.Counter, F.LaneBytes, Sums.PerLane), Sums.After});
}

/// The fallback on the rest of a row. It continues the sums that are in order.
static Block finishRow(const Function &F, Interval Columns) {
  Block Tail = {runFallback(F, partOfRow(*F.Loops, Columns))};
  for (const auto &Sum : F.Loops->Accumulators)
    if (F.Loops->SumsInOrder) {
      Tail.insert(
          Tail.begin(),
          Assign{Sum.Result, convert(Sum.Running, Sum.Result->ValueType)});
      Tail.emplace_back(
          Assign{Sum.Running, convert(Sum.Result, Sum.Running->ValueType)});
    }
  return Tail;
}

static Block vectorizeRow(For Row, const Function &F,
                          const std::unordered_map<Expr, Expr> &PerLane) {
  const Schedule &Loops = *F.Loops;
  Block Result;
  if (Row.Axis > 0 && Loops.Row != Schedule::Vectors::Interleaved) {
    Expr Outer = Loops.Counters[Row.Axis - 1], Hidden = variable("row", Long);
    Result.emplace_back(
        Let{Hidden, intrinsic("stencilc_opaque", {Outer}, Long)});
    Rewriter Hide = substitution({{Outer, Hidden}});
    rewrite(Row.Body, Hide);
  }
  Expr Hi = Row.End, Stride = Row.Step;
  Expr First = constantOf(Stride) == 1 ? integer(0) : countPoints(Row, Result);
  widenBody(Row, F, PerLane);
  Row.Step = lanes();
  if (Loops.Row != Schedule::Vectors::ScalarTail) {
    if (Loops.Row != Schedule::Vectors::Interleaved &&
        Loops.Row != Schedule::Vectors::Whole)
      Row.Kind = For::Form::Overlapping;
    Result.emplace_back(std::move(Row));
    return Result;
  }
  Row.End = labeled(
      subtract(Row.End, remainder(subtract(Row.End, Row.Begin), lanes())),
      "tail");
  Result.emplace_back(Row);
  Block Tail = finishRow(F, {add(First, multiply(Stride, Row.End)), Hi});
  if (Expr HasMasks = constantOf(Stride) == 1 ? allowsPartial(Row) : nullptr) {
    Row.Begin = std::exchange(Row.End, Hi);
    Row.Kind = For::Form::Partial;
    Tail = {If{HasMasks, {std::move(Row)}, std::move(Tail), true}};
  }
  append(Result, std::move(Tail));
  return Result;
}

void vectorize(Function &F) {
  if (!F.Loops || F.Loops->Row == Schedule::Vectors::None ||
      !rowLoopOf(F).Body[0].as<Point>())
    return;
  const Schedule &Loops = *F.Loops;
  if (Loops.Row == Schedule::Vectors::ByCompiler) {
    rowLoopOf(F).Kind = For::Form::Independent;
    return;
  }
  F.LaneBytes = Loops.WidestBytes;
  const Interval Columns = {rowLoopOf(F).Begin, rowLoopOf(F).End};
  if (Loops.Row == Schedule::Vectors::Overlapping ||
      Loops.Row == Schedule::Vectors::Packed)
    leaveToFallbackIf(F, less(subtract(Columns.Hi, Columns.Lo), lanes()),
                      Columns);
  const std::unordered_map<Expr, Expr> PerLane =
      Loops.SumsInOrder ? std::unordered_map<Expr, Expr>()
                        : privatizeAccumulators(F);
  replaceLoops(F.Body, [&](For &Loop) -> std::optional<Block> {
    if (Loop.Counter != Loops.Counters.back())
      return std::nullopt;
    return vectorizeRow(std::move(Loop), F, PerLane);
  });
}

} // namespace stencilc::kernel
