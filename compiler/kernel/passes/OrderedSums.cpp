#include "kernel/passes/OrderedSums.h"

#include <algorithm>

namespace stencilc::kernel {
namespace {

class TermSplitter {
public:
  /// `E` for one lane. The source evaluates it if `Guard` holds or is null.
  Expr inLane(Expr E, Expr Running, Expr Guard) {
    if (E == Running || E->Kind == Op::Real)
      return E;
    if (!contains(E, Running))
      return termOf(E, Guard);
    std::vector<Expr> Of = E->Operands;
    if (E->Kind == Op::Select)
      return select(
          termOf(Of[0], Guard), inLane(Of[1], Running, both(Guard, Of[0])),
          inLane(Of[2], Running, both(Guard, unary(ir::Op::Not, Of[0]))));
    for (Expr &Operand : Of)
      Operand = Operand->is(ir::Op::Multiply)
                    ? multiply(inLane(Operand->Operands[0], Running, Guard),
                               inLane(Operand->Operands[1], Running, Guard))
                    : inLane(Operand, Running, Guard);
    return withOperands(E, Of);
  }

  LaneLoop Result = {{},
                     {.Counter = variable("lane", Long),
                      .Begin = integer(0),
                      .End = lanes(),
                      .Step = integer(1),
                      .Unroll = 16},
                     {}};
  std::vector<Assign> Terms;

private:
  static Expr both(Expr Guard, Expr Test) {
    Expr Holds = unary(ir::Op::Not, unary(ir::Op::Not, Test));
    return Guard ? select(Guard, Holds, integer(0, Int)) : Holds;
  }

  Expr termOf(Expr E, Expr Guard) {
    const Type T = E->ValueType;
    Expr &Lane = Known[{E, Guard}];
    if (Lane)
      return Lane;
    Expr Term = variable("term", T, Mutable);
    Expr Lanes = Result.PerLane[Term] =
        variable("terms", vector(T.Element), Mutable);
    Result.Before.emplace_back(Let{Lanes});
    Terms.push_back({Term, Guard ? select(Guard, E, zero(T)) : E});
    return Lane = subscript(Lanes, Result.After.Counter, T);
  }

  std::map<std::pair<Expr, Expr>, Expr> Known;
};

} // namespace

LaneLoop splitOrderedSums(Point &Work, const std::vector<Accumulator> &Sums) {
  TermSplitter Splitter;
  for (const Accumulator &Sum : Sums) {
    const auto Update =
        std::ranges::find(Work.Assignments, Sum.Running, &Assign::Target);
    Splitter.Result.After.Body.emplace_back(Assign{
        Sum.Running, Splitter.inLane(Update->Value, Sum.Running, nullptr)});
    Work.Assignments.erase(Update);
    std::erase_if(Work.Discarded,
                  [&](Expr Value) { return contains(Value, Sum.Running); });
  }
  std::ranges::copy(Splitter.Terms, std::back_inserter(Work.Assignments));
  return std::move(Splitter.Result);
}

} // namespace stencilc::kernel
