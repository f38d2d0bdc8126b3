// A loop within a point, as a value. Its state is a few scalars, and its body
// gives their next values. State 0 is an I32 that says whether to go on:
//
//   do                            iterate(local0, local1,      the states
//     x = 0.5 * (x + a / x);  =>          1, x,                at the start
//   while (x * x > b);                    y * y > b, y)        after a round
//
// where y is 0.5 * (local1 + a / local1), and x becomes final(1, iterate(...)).
#ifndef STENCILC_IR_ITERATION_H
#define STENCILC_IR_ITERATION_H

#include "ir/Expr.h"

#include <algorithm>

namespace stencilc::ir {

struct IterationState {
  Expr Local = nullptr, Initial = nullptr, Next = nullptr;
};

/// Runs one round, and then more while the first state is 1.
inline Expr iterate(const std::vector<IterationState> &States) {
  std::vector<Expr> Operands;
  for (const auto Part : {&IterationState::Local, &IterationState::Initial,
                          &IterationState::Next})
    for (const IterationState &Each : States)
      Operands.push_back(Each.*Part);
  return operation(Op::Iterate, std::move(Operands), Type::I32);
}

/// The value that a loop leaves in one of its states.
inline Expr finalValue(Expr Loop, Expr Local) {
  const auto Place = std::ranges::find(Loop->Operands, Local);
  return operation(Op::Final, {integer(Place - Loop->Operands.begin()), Loop},
                   Local->ValueType);
}

inline bool iterates(const std::vector<Expr> &Roots) {
  return std::ranges::count(nodesOf(Roots), Op::Iterate, &Node::Kind) > 0;
}

} // namespace stencilc::ir

#endif
