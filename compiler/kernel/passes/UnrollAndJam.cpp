#include "kernel/passes/UnrollAndJam.h"

#include "ir/Text.h"

namespace stencilc::kernel {

static For jammed(For Loop, const Schedule &Loops, int Rows) {
  Expr Row = Loop.Counter, Column = Loops.Counters.back();
  forEach<Point>(Loop.Body, [&](Point &Work) {
    const Point First = Work;
    for (int Number = 1; Number < Rows; ++Number) {
      const Point Next = rewritten(
          First, substitution({{Row, add(Row, Number)},
                               {Column, add(Column, -Loops.JamLag * Number)}}));
      Work.Assignments.insert(Work.Assignments.end(), Next.Assignments.begin(),
                              Next.Assignments.end());
      Work.Discarded.insert(Work.Discarded.end(), Next.Discarded.begin(),
                            Next.Discarded.end());
    }
  });
  Loop.Step = integer(Rows);
  return Loop;
}

/// The end of the whole groups of rows.
static Expr endOfGroups(const For &Loop, int Rows) {
  return Rows == 1
             ? Loop.Begin
             : subtract(Loop.End, remainder(subtract(Loop.End, Loop.Begin),
                                            integer(Rows)));
}

static Block jamRows(For Loop, const Schedule &Loops) {
  const int Few = Loops.JamRows, Many = Loops.JamRowsFor32;
  Expr Rest =
      labeled(Few == Many ? endOfGroups(Loop, Few)
                          : select(has32Registers(), endOfGroups(Loop, Many),
                                   endOfGroups(Loop, Few)),
              ir::cat("rest", Loop.Axis));
  const auto Groups = [&](int Rows) -> Block {
    if (Rows == 1)
      return {};
    For Whole = jammed(Loop, Loops, Rows);
    Whole.End = Rest;
    return {Comment{ir::cat(Rows, " rows at once, which share their loads.")},
            std::move(Whole)};
  };
  Block Result = Groups(Many);
  if (Few != Many)
    Result = {If{has32Registers(), Result, Groups(Few), true}};
  Loop.Begin = Rest;
  append(Result, {Comment{"The rows that are left."}, std::move(Loop)});
  return Result;
}

/// Row r of a group is at column x - r * lag. The triangles at the two ends,
/// where some rows have not started or have finished, go to the fallback.
static Block skewRows(For Loop, const Function &F, Interval Columns) {
  const Schedule &Loops = *F.Loops;
  const int Rows = Loops.JamRows;
  Expr Row = variable("row", Long);
  Expr Behind = multiply(Row, integer(Loops.JamLag));
  const auto Triangle = [&](Expr From, Expr To) {
    std::vector<Interval> Part = partOfRow(Loops, {From, To});
    Expr Own = add(Loop.Counter, Row);
    Part[Loop.Axis] = {Own, add(Own, 1)};
    return For{
        Row, integer(0), integer(Rows), integer(1), {runFallback(F, Part)}};
  };
  Expr Rest = labeled(endOfGroups(Loop, Rows), ir::cat("rest", Loop.Axis));
  Expr AllStarted = add(Columns.Lo, (Rows - 1) * Loops.JamLag);

  For Groups = jammed(Loop, Loops, Rows);
  Groups.End = Rest;
  For Together = *Groups.Body[0].as<For>();
  Together.Begin = AllStarted;
  Groups.Body = {Triangle(Columns.Lo, subtract(AllStarted, Behind)),
                 std::move(Together),
                 Triangle(subtract(Columns.Hi, Behind), Columns.Hi)};
  Loop.Begin = Rest;
  Loop.Body = {runFallback(F, partOfRow(Loops, Columns))};
  return {Comment{ir::cat(Rows, " rows at once, each ", Loops.JamLag,
                          " behind the one before.")},
          std::move(Groups), Comment{"The rows that are left."},
          std::move(Loop)};
}

void unrollAndJam(Function &F) {
  if (!F.Loops || F.Loops->JamRowsFor32 == 1)
    return;
  const Schedule &Loops = *F.Loops;
  const Interval Columns = {rowLoopOf(F).Begin, rowLoopOf(F).End};
  if (Loops.JamLag)
    leaveToFallbackIf(F,
                      binary(ir::Op::LessEqual,
                             subtract(Columns.Hi, Columns.Lo),
                             integer((Loops.JamRows - 1) * Loops.JamLag)),
                      Columns);
  replaceLoops(F.Body, [&](For &Loop) -> std::optional<Block> {
    if (Loop.Axis != Loops.JamAxis)
      return std::nullopt;
    return Loops.JamLag ? skewRows(std::move(Loop), F, Columns)
                        : jamRows(std::move(Loop), Loops);
  });
}

} // namespace stencilc::kernel
