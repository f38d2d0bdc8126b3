#include "codegen/c/Address.h"

namespace stencilc::codegen {

using namespace ir;

static Expr add(Expr A, Expr B) { return binary(Op::Add, A, B); }
static Expr times(Expr A, Expr B) { return binary(Op::Multiply, A, B); }

Address addressOf(const Region &R, const Access &Element) {
  const Buffer &B = R.Buffers[Element.Buffer];
  // A lone scalar may be needed before the arrays are known, as in a bound.
  Address Place{isScalarInMemory(B) ? B.Base : storage(Element.Buffer)};
  // Bytes to the point itself and from there to its neighbour are kept apart,
  // so that all the rows of a stencil hang on one pointer.
  Expr ToPoint = integer(0), ToNeighbour = integer(0);
  auto Settle = [&] {
    Place.Row = add(add(Place.Row, ToPoint), ToNeighbour);
    ToPoint = ToNeighbour = integer(0);
  };
  if (B.StepStride)
    ToPoint = times(add(step(), integer(Element.StepOffset)), B.StepStride);
  if (B.ItemStride)
    ToPoint = add(ToPoint, times(item(), B.ItemStride));
  for (int Axis = 0; Axis < R.Axes; ++Axis) {
    Expr Stride = B.Stride[Axis];
    const Index &At = Element.At[Axis];
    if (!Stride)
      continue;
    if (Axis == R.Axes - 1 && Axis >= B.TableAxes &&
        constantOf(Stride) == sizeOf(B.Element)) {
      Place.Column = coordinateOf(At, Axis);
    } else if (At.Kind == Index::Form::Plain) {
      ToPoint = add(ToPoint, times(counter(Axis), Stride));
      ToNeighbour = add(ToNeighbour, times(integer(At.Offset), Stride));
    } else {
      ToPoint = add(ToPoint, times(coordinateOf(At, Axis), Stride));
    }
    if (Axis < B.TableAxes) {
      Settle();
      Place.Row = indirect(Place.Row);
      if (Axis + 1 == B.TableAxes)
        ToPoint = integer(B.RowOffset);
    }
  }
  Settle();
  return Place;
}

} // namespace stencilc::codegen
