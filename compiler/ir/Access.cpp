#include "ir/Access.h"

#include "ir/Expr.h"

namespace stencilc::ir {

Expr coordinateOf(const Index &At, int Axis) {
  if (At.Kind == Index::Form::Fixed)
    return At.Lo;
  Expr X = plus(counter(Axis), At.Offset);
  if (At.Kind == Index::Form::Plain)
    return X;
  Expr Below = At.Lo, Above = plus(At.Hi, -1);
  if (At.Kind == Index::Form::Wrapped) {
    Expr Period = binary(Op::Subtract, At.Hi, At.Lo);
    Below = binary(Op::Add, X, Period);
    Above = binary(Op::Subtract, X, Period);
  } else if (At.Kind == Index::Form::Mirrored) {
    Below = binary(Op::Add, Below, binary(Op::Subtract, Below, X));
    Above = binary(Op::Add, Above, binary(Op::Subtract, Above, X));
  }
  return select(binary(Op::Less, X, At.Lo), Below,
                select(binary(Op::Less, X, At.Hi), X, Above));
}

} // namespace stencilc::ir
