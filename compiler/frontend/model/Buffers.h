// Finds the arrays behind addresses, by dividing an address by strides.
//
// Which buffer and which coordinates an address gets is a guess, but the two
// always add up to the address. A bad guess makes buffers overlap or leave
// their rows, which the runtime finds, so it costs speed and nothing else.
#ifndef STENCILC_FRONTEND_MODEL_BUFFERS_H
#define STENCILC_FRONTEND_MODEL_BUFFERS_H

#include "frontend/model/Nests.h"
#include "frontend/model/Subscripts.h"

namespace stencilc::frontend {

using Coordinates = std::array<Polynomial, ir::MaxAxes>;

/// What the buffers of one rotation share.
struct Shape {
  Type Element = Type::F64;
  Coordinates Stride; ///< 0 along an axis that they lack.
  Polynomial StepStride, ItemStride;
  bool IsWritten = false;
  /// The coordinates that the sweeps are known to touch.
  std::array<std::optional<Interval>, ir::MaxAxes> Touched;

  void touch(int Axis, const Interval &Range);
};

struct Role {
  Shape *Of = nullptr;
  std::vector<Chain> Origin; ///< The address of element 0, in each phase.
  int Number = 0;            ///< In the region.
};

struct Placement {
  const Role *In = nullptr;
  Coordinates At;
  int64_t StepOffset = 0;
};

class Buffers {
public:
  /// `create` sets `AdviceOnRefusal` before it refuses an address that other
  /// assumptions could make it accept.
  Buffers(Recurrences &Time, Translator &Out, Symbols &Table,
          const Assumptions &Given, std::optional<Advice> &AdviceOnRefusal)
      : Time(Time), Out(Out), Table(Table), Given(Given),
        AdviceOnRefusal(AdviceOnRefusal) {}

  /// The address as an element of each known buffer that it can be one of.
  std::vector<Placement> locate(const Subscript &Address, Type Element,
                                const Box &Points, Expr Item) const;
  /// Adds a buffer, and the others in its rotation, in which the address has
  /// about the coordinates `At`. It lacks each axis whose counter the address
  /// does not use.
  Placement create(const Subscript &Address, Type Element,
                   const Coordinates &At, const Box &Points, Expr Item,
                   bool IsWritten);
  /// The written buffers that have the address's root.
  std::vector<const Role *> relatives(const Subscript &Address) const;
  /// Reads an array that nothing writes at an offset that may be anything.
  Expr lookup(const Subscript &Address, Type Element, const Box &Points,
              const std::function<Expr(Expr)> &Translate);
  /// The elements from one row of an axis to the next, as a count along the
  /// axis after it.
  Polynomial rowLength(const Shape &Of, int Axis) const;

  /// The types of the grids that the step stores to, and of the array elements
  /// that it changes at constant subscripts.
  std::set<Type> WrittenTypes, WrittenElements;

private:
  std::optional<Placement> locate(const Role &In, const Subscript &Address,
                                  const Box &Points, Expr Item) const;
  std::optional<Placement> split(const Shape &Of,
                                 std::vector<Polynomial> Levels,
                                 const Box *Points, Polynomial &Rest) const;
  bool adviseEqualSizes(const Polynomial &A, const Polynomial &B);
  void checkAgainstRelatives(const Subscript &Address, const Shape &New,
                             const Box &Points);
  void addRotation(Shape &Of, std::vector<Chain> Origin);
  std::optional<Polynomial> largest(const Polynomial &Offset,
                                    const Box &Points);

  Recurrences &Time;
  Translator &Out;
  Symbols &Table;
  const Assumptions &Given;
  std::optional<Advice> &AdviceOnRefusal;
  std::deque<Shape> Shapes;
  std::deque<Role> Roles;
  std::map<Expr, int, ir::ById> Tables;
};

} // namespace stencilc::frontend

#endif
