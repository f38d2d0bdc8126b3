#include "kernel/passes/PeelEdges.h"

namespace stencilc::kernel {

static Expr tightest(const char *Function, Expr Bound,
                     const std::vector<Expr> &Limits) {
  for (Expr Limit : Limits)
    Bound = intrinsic(Function, {Bound, Limit}, Long);
  return Bound;
}

void peelEdges(Function &F) {
  if (!F.Loops || F.Loops->InteriorLo.empty())
    return;
  const Schedule &Loops = *F.Loops;
  const auto [Lo, Hi] = Loops.Box.back();
  For &Row = rowLoopOf(F);
  Row.Begin =
      labeled(tightest("stencilc_max", Lo, Loops.InteriorLo), "interior_lo");
  Row.End =
      labeled(tightest("stencilc_min", Hi, Loops.InteriorHi), "interior_hi");
  forEach<Point>(Row.Body, [&](Point &Work) { Work = Loops.Interior; });

  const auto Columns = [&](Expr From, Expr To) {
    std::vector<Interval> Part = Loops.Box;
    Part.back() = {From, To};
    return runFallback(F, Part);
  };
  Block Peeled = {If{binary(ir::Op::GreaterEqual, Row.Begin, Row.End),
                     {Columns(Lo, Hi), Return{}}},
                  Comment{"The columns that a boundary condition affects."},
                  Columns(Lo, Row.Begin), Columns(Row.End, Hi)};
  append(Peeled, std::move(F.Body));
  F.Body = std::move(Peeled);
}

} // namespace stencilc::kernel
