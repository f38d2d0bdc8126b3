#include "kernel/passes/Vectorize.h"

#include "kernel/passes/Widen.h"

#include <algorithm>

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

static Block vectorizeRow(For Row, const Function &F,
                          const std::unordered_map<Expr, Expr> &PerLane) {
  const Schedule &Loops = *F.Loops;
  Block Result;
  if (Row.Axis > 0) {
    Expr Outer = Loops.Counters[Row.Axis - 1], Hidden = variable("row", Long);
    Result.emplace_back(
        Let{Hidden, intrinsic("stencilc_opaque", {Outer}, Long)});
    Rewriter Hide = substitution({{Outer, Hidden}});
    rewrite(Row.Body, Hide);
  }
  forEach<Point>(Row.Body, [&](Point &Work) {
    Work = widen(Work, Row.Counter, F.LaneBytes, PerLane);
  });
  Row.Step = lanes();
  if (Loops.Row == Schedule::Vectors::Overlapping) {
    Row.Kind = For::Form::Overlapping;
    Result.emplace_back(std::move(Row));
    return Result;
  }
  Expr Hi = Row.End;
  Row.End = labeled(subtract(Hi, remainder(subtract(Hi, Row.Begin), lanes())),
                    "tail");
  append(Result, {Row, runFallback(F, partOfRow(Loops, {Row.End, Hi}))});
  return Result;
}

void vectorize(Function &F) {
  if (!F.Loops || F.Loops->Row == Schedule::Vectors::None)
    return;
  const Schedule &Loops = *F.Loops;
  if (Loops.Row == Schedule::Vectors::ByCompiler) {
    rowLoopOf(F).Kind = For::Form::Independent;
    return;
  }
  F.LaneBytes = Loops.WidestBytes;
  const Interval Columns = {rowLoopOf(F).Begin, rowLoopOf(F).End};
  if (Loops.Row == Schedule::Vectors::Overlapping)
    leaveToFallbackIf(F, less(subtract(Columns.Hi, Columns.Lo), lanes()),
                      Columns);
  const std::unordered_map<Expr, Expr> PerLane = privatizeAccumulators(F);
  replaceLoops(F.Body, [&](For &Loop) -> std::optional<Block> {
    if (Loop.Counter != Loops.Counters.back())
      return std::nullopt;
    return vectorizeRow(std::move(Loop), F, PerLane);
  });
}

} // namespace stencilc::kernel
