// Delinearisation: finds the arrays behind addresses, by dividing each address
// by strides.
//
//   u + 8 n i + 8 j - 8 n   =>   buffer u with strides (8 n, 8), at (i - 1, j)
//
// Which buffer and which coordinates an address gets is a guess, but the two
// always add up to the address. A bad guess makes buffers overlap or leave
// their rows. The runtime detects that, so it costs speed and nothing else.
#ifndef STENCILC_FRONTEND_MODEL_BUFFERS_H
#define STENCILC_FRONTEND_MODEL_BUFFERS_H

#include "frontend/model/Nests.h"
#include "frontend/model/Subscripts.h"

namespace stencilc::frontend {

using Coordinates = std::array<Polynomial, ir::MaxAxes>;

/// What the buffers of one rotation share.
struct BufferShape {
  Type Element = Type::F64;
  Coordinates Stride; ///< In bytes; 0 along an axis that they lack.
  Polynomial StepStride, ItemStride;
  bool IsWritten = false;
  /// The range of coordinates that the sweeps are known to access.
  std::array<std::optional<Interval>, ir::MaxAxes> Footprint;
  PathCondition Switches; ///< Of the nest whose access gave it these strides.
  /// The bytes per step along a table that has an array for each step.
  int64_t EntryStride = 0;

  void extendFootprint(int Axis, const Interval &Range);
};

/// One buffer of the region, such as "the current level". Which array that is
/// may depend on the state of the rotation.
struct RotatingBuffer {
  BufferShape *Shape = nullptr;
  /// The address of element 0, in each state.
  std::vector<AddressChain> Origin;
  int Number = 0; ///< Its index in the region.
};

/// An address as an element of a buffer.
struct DelinearisedAccess {
  const RotatingBuffer *Buffer = nullptr;
  Coordinates At;
  int64_t StepOffset = 0;
};

class Buffers {
public:
  /// `create` sets `AdviceOnRefusal` before it refuses an address that other
  /// assumptions could make it accept.
  Buffers(Recurrences &Evolution, RegionBuilder &Builder, SymbolTable &Symbols,
          const Assumptions &Assumed, std::optional<Advice> &AdviceOnRefusal)
      : Evolution(Evolution), Builder(Builder), Symbols(Symbols),
        Assumed(Assumed), AdviceOnRefusal(AdviceOnRefusal) {}

  /// The address as an element of each known buffer that it can be one of.
  std::vector<DelinearisedAccess> delinearise(const Subscript &Address,
                                              Type Element, const Box &Points,
                                              Expr Item) const;
  /// Adds a buffer, and the others in its rotation, in which the address has
  /// about the coordinates `At`. It lacks each axis whose counter the address
  /// does not use. A layer's buffer may share its array with the opposite
  /// layer's, at any offset and in either direction.
  DelinearisedAccess create(const Subscript &Address, Type Element,
                            const Coordinates &At, const Box &Points, Expr Item,
                            bool IsWritten, bool IsLayer = false);
  /// The written buffers that have the same root as the address.
  std::vector<const RotatingBuffer *>
  writtenWithRootOf(const Subscript &Address) const;
  /// Translates a read of a lookup table: an array that nothing writes, at an
  /// offset that need not be linear.
  Expr lookup(const Subscript &Address, Type Element, const Box &Points,
              const std::function<Expr(Expr)> &Translate);
  /// The length of a row: how many steps along the next axis make one step
  /// along `Axis`.
  Polynomial rowLength(const BufferShape &Shape, int Axis) const;

  /// The types of the grids that the step stores to, and of the array elements
  /// that it changes at constant subscripts.
  std::set<Type> WrittenTypes, WrittenElements;

private:
  std::optional<DelinearisedAccess> delinearise(const RotatingBuffer &Buffer,
                                                const Subscript &Address,
                                                const Box &Points,
                                                Expr Item) const;
  std::optional<DelinearisedAccess> split(const BufferShape &Shape,
                                          std::vector<Polynomial> Levels,
                                          const Box *Points,
                                          Polynomial &Rest) const;
  bool adviseEqualSizes(const Polynomial &A, const Polynomial &B);
  void checkAgainstSameRoot(const Subscript &Address, const BufferShape &New,
                            const Box &Points);
  void addRotation(BufferShape &Shape, std::vector<AddressChain> Origin);
  std::optional<Polynomial> largest(const Polynomial &Offset,
                                    const Box &Points);

  Recurrences &Evolution;
  RegionBuilder &Builder;
  SymbolTable &Symbols;
  const Assumptions &Assumed;
  std::optional<Advice> &AdviceOnRefusal;
  std::deque<BufferShape> Shapes;
  std::deque<RotatingBuffer> AllBuffers;
  std::map<Expr, int, ir::ById> Tables;
};

} // namespace stencilc::frontend

#endif
