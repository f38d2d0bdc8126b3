#include "ir/Boundary.h"

#include "ir/Expr.h"

namespace stencilc::ir {

const char *nameOf(Index::Form Kind) {
  static constexpr const char *Names[] = {"plain", "clamped",  "wrapped",
                                          "fixed", "mirrored", "symmetric"};
  return Names[static_cast<int>(Kind)];
}

const char *nameOf(BoundaryCondition Condition) {
  static constexpr const char *Names[] = {"Dirichlet", "Neumann", "mirror",
                                          "periodic"};
  return Names[static_cast<int>(Condition)];
}

static Index::Form formUnder(BoundaryCondition Condition) {
  static constexpr Index::Form Forms[] = {
      Index::Form::Plain, Index::Form::Clamped, Index::Form::Mirrored,
      Index::Form::Wrapped};
  return Forms[static_cast<int>(Condition)];
}

Index indexUnder(BoundaryCondition Condition, int64_t Offset, Expr Lo,
                 Expr Hi) {
  if (Condition == BoundaryCondition::Dirichlet || Offset == 0)
    return {.Offset = Offset};
  return {formUnder(Condition), Offset, Lo, Hi};
}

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
  } else if (At.isReflected()) {
    const bool Repeats = At.Kind == Index::Form::Symmetric;
    Below =
        binary(Op::Add, plus(Below, -Repeats), binary(Op::Subtract, Below, X));
    Above =
        binary(Op::Add, plus(Above, Repeats), binary(Op::Subtract, Above, X));
  }
  return select(binary(Op::Less, X, At.Lo), Below,
                select(binary(Op::Less, X, At.Hi), X, Above));
}

int64_t coordinateAt(Index::Form Kind, int64_t X, int64_t Lo, int64_t Hi) {
  if (Kind == Index::Form::Fixed)
    return Lo;
  if (Kind == Index::Form::Plain || (Lo <= X && X < Hi))
    return X;
  if (Kind == Index::Form::Wrapped)
    return X < Lo ? X + (Hi - Lo) : X - (Hi - Lo);
  if (Kind == Index::Form::Symmetric)
    return 2 * (X < Lo ? Lo : Hi) - 1 - X;
  const int64_t End = X < Lo ? Lo : Hi - 1;
  return Kind == Index::Form::Mirrored ? 2 * End - X : End;
}

int64_t coordinateAt(BoundaryCondition Condition, int64_t X, int64_t Extent) {
  return coordinateAt(Condition == BoundaryCondition::Neumann
                          ? Index::Form::Symmetric
                          : formUnder(Condition),
                      X, 0, Extent);
}

} // namespace stencilc::ir
