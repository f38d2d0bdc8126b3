#include "kernel/passes/FlattenStorage.h"

#include "ir/Text.h"

#include <algorithm>

namespace stencilc::kernel {
namespace {

/// Builds the address of a row, a dimension at a time. The offset of the
/// point's own row is kept apart from the distance to a neighbouring row, so
/// that all the rows of a stencil are computed from one pointer.
class RowAddress {
public:
  RowAddress(const Buffer &B, Type Pointer)
      : B(B), Pointer(Pointer), Base(B.Origin) {}

  void move(const Buffer::Dimension &Along, Expr Coordinate) {
    const Shifted Place = asShifted(Coordinate).value_or(Shifted{Coordinate});
    ToPoint = add(ToPoint, multiply(Place.Variable, Along.Stride));
    if (Place.Offset)
      ToNeighbour =
          binary(Place.Offset < 0 ? ir::Op::Subtract : ir::Op::Add, ToNeighbour,
                 multiply(integer(std::abs(Place.Offset)), Along.Stride));
    Offsets.push_back(Place.Offset);
    if (!Along.IsTable)
      return;
    Base = intern({Op::RowPointer, BytePointer, {moved(add(Base, ToPoint))}});
    ToPoint = ToNeighbour = integer(0);
    Tables = Offsets.size();
  }

  Expr finish() {
    std::vector<int64_t> OfCentre = Offsets;
    std::fill(OfCentre.begin() + Tables, OfCentre.end(), 0);
    Expr Centre = named(
        add(Base, Tables && B.RowOffset ? add(ToPoint, B.RowOffset) : ToPoint),
        OfCentre);
    return constantOf(ToNeighbour) == 0
               ? Centre
               : named(moved(convert(Centre, BytePointer)), Offsets);
  }

private:
  Expr moved(Expr Address) const {
    const bool IsNegated = ToNeighbour->is(ir::Op::Subtract) &&
                           constantOf(ToNeighbour->Operands[0]) == 0;
    return IsNegated ? subtract(Address, ToNeighbour->Operands[1])
                     : add(Address, ToNeighbour);
  }

  Expr named(Expr Address, const std::vector<int64_t> &At) const {
    std::string Name = B.Name;
    if (std::ranges::any_of(At, std::identity()))
      for (const int64_t Offset : At)
        Name += ir::cat(Offset < 0   ? "_m"
                        : Offset > 0 ? "_p"
                                     : "_",
                        std::abs(Offset));
    return labeled(convert(Address, Pointer), Name);
  }

  const Buffer &B;
  Type Pointer;
  Expr Base;
  Expr ToPoint = integer(0), ToNeighbour = integer(0);
  std::vector<int64_t> Offsets;
  size_t Tables = 0; ///< The dimensions up to the last table.
};

} // namespace

void flattenStorage(Function &F) {
  Rewriter Flatten([&](Expr N) {
    if (N->Kind != Op::Element)
      return N;
    const Buffer &B = F.Buffers.at(N->Number);
    RowAddress Row(B, pointerTo(N->ValueType.Element));
    for (size_t Number = 0; Number + (B.Spacing != 0) < N->Operands.size();
         ++Number)
      Row.move(B.Dimensions[Number], N->Operands[Number]);
    Node Flat = *load(Row.finish(), B.Spacing ? N->Operands.back() : integer(0),
                      N->Flags);
    Flat.Number = B.Spacing > 1 ? B.Spacing : 0;
    return intern(std::move(Flat));
  });
  rewrite(F.Body, Flatten);
}

} // namespace stencilc::kernel
