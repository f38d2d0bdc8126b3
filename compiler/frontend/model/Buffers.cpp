#include "frontend/model/Buffers.h"

#include "frontend/eval/Budget.h"
#include "frontend/eval/Names.h"
#include "ir/Text.h"

#include <algorithm>
#include <cmath>

namespace stencilc::frontend {

constexpr int TimeAxis = ir::MaxAxes;
constexpr int MaxRunTimeRadius = 8;

void Shape::touch(int Axis, const Interval &Range) {
  Interval &Known =
      Touched[Axis] ? *Touched[Axis] : Touched[Axis].emplace(Range);
  if (isNear(Known.First, Range.First))
    Known.First = lesser(Known.First, Range.First);
  if (isNear(Known.Last, Range.Last))
    Known.Last = greater(Known.Last, Range.Last);
}

Polynomial Buffers::rowLength(const Shape &Of, int Axis) const {
  return divided(Of.Stride[Axis], Of.Stride[Axis + 1]);
}

/// Leaves in `Rest` the bytes that no stride accounts for. The result is a
/// point if there is a box, and otherwise an offset, which may well be
/// negative.
std::optional<Placement> Buffers::split(const Shape &Of,
                                        std::vector<Polynomial> Levels,
                                        const Box *Points,
                                        Polynomial &Rest) const {
  const int Tables = Levels.size() - 1;
  std::array<Polynomial, ir::MaxAxes + 1> At, Stride;
  std::ranges::copy(Of.Stride, Stride.begin());
  Stride[TimeAxis] = Of.StepStride;
  for (int Axis = 0; Axis < Tables; ++Axis) {
    At[Axis] = quotient(Levels[Axis], Stride[Axis]);
    if (Axis > 0 && At[Axis] * Stride[Axis] != Levels[Axis])
      return std::nullopt;
    Rest = Rest + Levels[Axis] - At[Axis] * Stride[Axis];
  }
  std::vector<int> Order;
  for (int Axis = Tables; Axis <= TimeAxis; ++Axis)
    if (Stride[Axis] != 0)
      Order.push_back(Axis);
  std::ranges::stable_sort(Order, std::greater(), [&](int Axis) {
    return std::abs(typical(Table, Stride[Axis]));
  });
  Polynomial Left = Levels.back();
  for (const int Axis : Order) {
    At[Axis] = quotient(Left, Stride[Axis]);
    Left = Left - At[Axis] * Stride[Axis];
  }
  if (Rest != 0 && Left != 0)
    return std::nullopt;
  Rest = Rest + Left;
  // Division puts the end of a row just before the start of the next.
  for (int Place = Order.size() - 1; Points && Place > 0; --Place) {
    const int Axis = Order[Place], Outer = Order[Place - 1];
    const auto Row = exactQuotient(Stride[Outer], Stride[Axis]);
    double Least = 0;
    if (Axis != TimeAxis && Of.Touched[Axis])
      Least =
          std::min<double>(0, Of.Touched[Axis]->First.constant().value_or(0));
    if (depends(Table, At[Axis]) & OnCounters)
      Least -= MaxRadius;
    if (Row && std::ranges::any_of(atCorners(At[Axis], *Points),
                                   [&](const Polynomial &End) {
                                     return typical(Table, End) < Least;
                                   })) {
      const int Sign = typical(Table, *Row) < 0 ? -1 : 1;
      At[Axis] = At[Axis] + Sign * *Row;
      At[Outer] = At[Outer] - Sign;
    }
  }
  Placement Found{nullptr, {At[0], At[1], At[2]}, 0};
  if (isNear(At[TimeAxis], 0))
    Found.StepOffset = At[TimeAxis].constantTerm();
  else
    Rest = Rest + At[TimeAxis] * Stride[TimeAxis];
  return Found;
}

std::optional<Placement> Buffers::locate(const Role &In,
                                         const Subscript &Address,
                                         const Box &Points, Expr Item) const {
  std::vector<Polynomial> Levels;
  if (In.Origin.size() != Address.Phases.size())
    return std::nullopt;
  for (size_t Phase = 0; Phase < In.Origin.size(); ++Phase) {
    const Chain &Origin = In.Origin[Phase];
    Chain Relative = Address.Phases[Phase];
    if (Relative.Root != Origin.Root ||
        Relative.Levels.size() != Origin.Levels.size())
      return std::nullopt;
    for (size_t Level = 0; Level < Origin.Levels.size(); ++Level)
      Relative.Levels[Level] = Relative.Levels[Level] - Origin.Levels[Level];
    if (Phase > 0 && Relative.Levels != Levels)
      return std::nullopt;
    Levels = Relative.Levels;
  }
  if (In.Of->ItemStride != 0 && !Item)
    return std::nullopt;
  Levels.back() =
      Levels.back() - In.Of->StepStride * Polynomial::of(ir::step());
  if (Item)
    Levels.back() = Levels.back() - In.Of->ItemStride * Polynomial::of(Item);
  Polynomial Rest;
  auto Found = split(*In.Of, Levels, &Points, Rest);
  if (!Found || Rest != 0)
    return std::nullopt;
  Found->In = &In;
  return Found;
}

std::vector<Placement> Buffers::locate(const Subscript &Address, Type Element,
                                       const Box &Points, Expr Item) const {
  BudgetScope::charge(2 * Roles.size());
  std::vector<Placement> All;
  for (const Role &Each : Roles)
    if (Each.Of->Element == Element)
      if (const auto Found = locate(Each, Address, Points, Item))
        All.push_back(*Found);
  return All;
}

std::vector<const Role *> Buffers::relatives(const Subscript &Address) const {
  std::vector<const Role *> All;
  for (const Role &Each : Roles)
    if (Each.Of->IsWritten && Each.Origin[0].Root == Address.Phases[0].Root &&
        Each.Origin[0].Levels.size() == Address.Phases[0].Levels.size())
      All.push_back(&Each);
  return All;
}

/// The integer cells in `P`.
static ExprSet cellsOf(const Polynomial &P, const Symbols &Table) {
  ExprSet Cells;
  for (Expr Part : ir::nodesOf({P.expr()}))
    if (Table.symbol(Part, Symbol::Form::Cell) && !Table.isPointer(Part))
      Cells.insert(Part);
  return Cells;
}

/// If two strides of one array differ only in the name of a size, as with
/// `to->cols` and `from->cols`, advises taking the two to be equal.
bool Buffers::adviseEqualSizes(const Polynomial &A, const Polynomial &B) {
  const ExprSet InA = cellsOf(A, Table), InB = cellsOf(B, Table);
  for (Expr X : InA)
    for (Expr Y : InB)
      if (!InB.contains(X) && !InA.contains(Y) &&
          X->ValueType == Y->ValueType &&
          Expander(Table).modular(substitute(B.expr(), Y, X)) == A &&
          !Given.Equal.contains(X) && !Given.Equal.contains(Y)) {
        Assumptions Revised = Given;
        Revised.Equal[Y] = X;
        AdviceOnRefusal = std::move(Revised);
        return true;
      }
  return false;
}

/// A second buffer in written storage must be another level or field of it.
void Buffers::checkAgainstRelatives(const Subscript &Address, const Shape &New,
                                    const Box &Points) {
  const std::string Name = nameOf(Table, Address.Phases[0].Root);
  const std::vector<const Role *> Others = relatives(Address);
  for (const Role *Other : Others) {
    const Shape &Old = *Other->Of;
    for (int Axis = ir::MaxAxes - 1; Axis >= 0; --Axis)
      if (New.Stride[Axis] != Old.Stride[Axis] &&
          adviseEqualSizes(Old.Stride[Axis], New.Stride[Axis]))
        break;
    if (New.Stride != Old.Stride || New.StepStride != Old.StepStride)
      refuse("subscript", Out.Where,
             "'" + Name +
                 "' is written, and is indexed here in another way "
                 "than elsewhere in the step");
  }
  for (const Role *Other : Others) {
    // Levels lie whole extents apart. A size that is in no upper bound, or that
    // moves both bounds, is a radius or the width of a halo.
    const Polynomial Apart =
        Address.Phases[0].Levels.back() - Other->Origin[0].Levels.back();
    Polynomial Rest;
    std::vector<Polynomial> Levels(Other->Origin[0].Levels.size());
    Levels.back() = Apart;
    const auto Found = split(New, Levels, &Points, Rest);
    for (int Axis = 0; Found && Axis < ir::MaxAxes; ++Axis)
      for (Expr Cell : cellsOf(Found->At[Axis], Table)) {
        const auto &Touched = Other->Of->Touched[Axis];
        if (!Touched || !cellsOf(Touched->First, Table).contains(Cell))
          continue;
        const ir::RejectReason Why =
            refusal("subscript", Out.Where,
                    "an offset into '" + Name + "' is known only at run time");
        // A size that multiplies the extent is no radius, but the length of a
        // row in a flat loop over all the rows.
        if (Touched->Last.coefficient(ir::convert(Cell, Type::I64))
                .constant()) {
          Specialisation Radii{Cell, {}, Why};
          for (int Radius = 1; Radius <= MaxRunTimeRadius; ++Radius)
            Radii.Values.push_back(ir::integer(Radius, Cell->ValueType));
          AdviceOnRefusal = std::move(Radii);
        }
        refuse(Why);
      }
  }
}

void Buffers::addRotation(Shape &Of, std::vector<Chain> Origin) {
  const int First = Out.Region.Buffers.size();
  std::vector<std::vector<Chain>> Cycle;
  do {
    Cycle.push_back(Origin);
    for (size_t Phase = 0; Phase < Origin.size(); ++Phase)
      Origin[Phase] = Cycle.back()[Time.nextPhase(Phase)];
  } while (Origin != Cycle[0]);
  // Translating a base may add buffers of its own, so these take their places
  // first.
  Out.Region.Buffers.resize(First + Cycle.size());
  const auto Bytes = [&](const Polynomial &P) {
    return P == 0 ? nullptr : Out.index(P);
  };
  for (size_t Place = 0; Place < Cycle.size(); ++Place) {
    const Chain &Start = Cycle[Place][0];
    ir::Buffer Made{nameOf(Table, Start.Root), Of.Element};
    Made.Name +=
        relatives({Cycle[Place], {}}).empty() ? "" : ir::cat("#", Roles.size());
    std::vector<Expr> Bases;
    for (const Chain &Each : Cycle[Place]) {
      Bases.push_back((Polynomial::of(Each.Root) + Each.Levels[0]).expr());
      for (size_t Level = 1; Level < Each.Levels.size(); ++Level)
        if (Each.Levels[Level] != (Level + 1 < Each.Levels.size()
                                       ? 0
                                       : Start.Levels.back().constantTerm()))
          refuse("subscript", Out.Where,
                 "the offset into the rows of '" + Made.Name +
                     "' is not a constant");
    }
    Made.Base = Out.pointer(Expander(Table).modular(Time.initially(Bases)));
    std::ranges::transform(Of.Stride, Made.Stride.begin(), Bytes);
    Made.StepStride = Bytes(Of.StepStride);
    Made.ItemStride = Bytes(Of.ItemStride);
    Made.TableAxes = Start.Levels.size() - 1;
    Made.RowOffset = Made.TableAxes ? Start.Levels.back().constantTerm() : 0;
    Made.Successor = Cycle.size() > 1 ? First + (Place + 1) % Cycle.size() : -1;
    Out.Region.Buffers[First + Place] = Made;
    Roles.push_back({&Of, Cycle[Place], static_cast<int>(First + Place)});
  }
}

Placement Buffers::create(const Subscript &Address, Type Element,
                          const Coordinates &At, const Box &Points, Expr Item,
                          bool IsWritten) {
  const Chain &First = Address.Phases[0];
  const std::string Name = nameOf(Table, First.Root);
  const auto Fail = [&] {
    refuse("subscript", Out.Where,
           "the subscripts of '" + Name + "' do not follow the loop counters");
  };
  const int Tables = First.Levels.size() - 1;
  Shape New{Element,
            {},
            First.Levels.back().coefficient(ir::step()),
            Item ? First.Levels.back().coefficient(Item) : 0,
            IsWritten,
            {}};
  for (int Axis = 0; Axis < ir::MaxAxes && !Item; ++Axis)
    for (const auto &[Counter, Range] : Points) {
      if (At[Axis].coefficient(Counter) == 0)
        continue;
      const auto StrideIn = [&](const Chain &Each) {
        return Each.Levels[std::min(Axis, Tables)].coefficient(Counter) *
               At[Axis].coefficient(Counter);
      };
      New.Stride[Axis] = StrideIn(First);
      for (const Chain &Each : Address.Phases)
        if (std::ssize(Each.Levels) == Tables + 1 &&
            StrideIn(Each) != StrideIn(First) &&
            adviseEqualSizes(StrideIn(First), StrideIn(Each)))
          Fail();
    }
  if (Tables > ir::MaxAxes || !isLinear(Address, Table) ||
      std::count(New.Stride.begin(), New.Stride.begin() + Tables, 0))
    Fail();
  checkAgainstRelatives(Address, New, Points);

  std::vector<Chain> Origin = Address.Phases;
  for (Chain &Each : Origin) {
    if (std::ssize(Each.Levels) != Tables + 1)
      Fail();
    for (int Axis = 0; Axis < ir::MaxAxes; ++Axis) {
      Polynomial &Level = Each.Levels[std::min(Axis, Tables)];
      Level = Level - New.Stride[Axis] * At[Axis];
    }
    Each.Levels.back() = Each.Levels.back() -
                         New.StepStride * Polynomial::of(ir::step()) -
                         (Item ? New.ItemStride * Polynomial::of(Item) : 0);
    for (const Polynomial &Level : Each.Levels)
      if (depends(Table, Level) & Varying)
        Fail();
  }
  // What is left is a level, and a few elements that belong to this access.
  const Chain Lowest = std::ranges::min(Origin, {}, [&](const Chain &Each) {
    return std::abs(typical(Table, Each.Levels[0]));
  });
  Polynomial Rest;
  auto Offsets = split(New, Lowest.Levels, nullptr, Rest);
  // Division rounds, but a cell's last fields do not belong to the next cell.
  if (const int Last = Out.Region.Axes - 1;
      Offsets && Rest.constant().value_or(0) < 0 &&
      New.Stride[Last].constant().value_or(0) > 0)
    Offsets->At[Last] = Offsets->At[Last] - 1;
  for (Chain &Each : Origin) {
    for (int Axis = 0; Offsets && Axis < ir::MaxAxes; ++Axis)
      if (Polynomial &Level = Each.Levels[std::min(Axis, Tables)];
          isNear(Offsets->At[Axis], 0))
        Level = Level - Offsets->At[Axis] * New.Stride[Axis];
  }
  const size_t Number = Roles.size();
  addRotation(Shapes.emplace_back(New), Origin);
  const auto Found = locate(Roles[Number], Address, Points, Item);
  if (!Found)
    Fail();
  return *Found;
}

/// A bound on an offset whose parts are not negative.
std::optional<Polynomial> Buffers::largest(const Polynomial &Offset,
                                           const Box &Points) {
  Polynomial Bound = Offset;
  for (Expr Atom : Offset.atoms()) {
    if (!(Table.depends(Atom) & Varying))
      continue;
    Expr Bare = Atom;
    while (Bare->Kind == Op::Convert &&
           isInteger(Bare->Operands[0]->ValueType) &&
           sizeOf(Bare->Operands[0]->ValueType) < sizeOf(Bare->ValueType))
      Bare = Bare->Operands[0];
    std::optional<Polynomial> Most;
    Expander Expand(Table);
    if (Points.contains(Atom))
      Most = Points.at(Atom).Last;
    else if (Bare->ValueType == Type::U8)
      Most = UINT8_MAX;
    else if (Bare->Kind == Op::Remainder || Bare->Kind == Op::BitAnd)
      Most = Expand.modular(Bare->Operands[1]) - (Bare->Kind == Op::Remainder);
    else if (ir::isComparison(Bare->Kind))
      Most = 1;
    else if (Bare->Kind == Op::Divide &&
             !(Table.depends(Bare->Operands[1]) & Varying))
      if (const auto Whole = largest(Expand.modular(Bare->Operands[0]), Points))
        Most = divided(*Whole, Expand.modular(Bare->Operands[1]));
    if (!Most || depends(Table, *Most) & Varying ||
        typical(Table, Offset.coefficient(Atom)) < 0)
      return std::nullopt;
    Bound = Bound.with(Atom, *Most);
  }
  return Bound;
}

Expr Buffers::lookup(const Subscript &Address, Type Element, const Box &Points,
                     const std::function<Expr(Expr)> &Translate) {
  const Chain &First = Address.Phases[0];
  const std::string Name = nameOf(Table, First.Root);
  if (First.Levels.size() != 1 || !Address.Edges.empty() ||
      std::ranges::count(Address.Phases, First) != std::ssize(Address.Phases))
    refuse("subscript", Out.Where,
           "the subscripts of '" + Name + "' do not follow the loop counters");
  // The size serves to check that no store reaches the table. By C's rules none
  // can if the pointer is restrict, or if no grid has the table's type.
  const bool IsCell = Table.symbol(First.Root, Symbol::Form::Cell);
  const Layout *Declared =
      IsCell ? pathOf(Table, First.Root).Of : pointeeOf(Table, First.Root);
  const auto MayAlias = [&](Type T) {
    return sizeOf(T) == 1 || sizeOf(Element) == 1 ||
           (sizeOf(T) == sizeOf(Element) && isReal(T) == isReal(Element));
  };
  std::optional<Polynomial> Size;
  if (!IsCell && Declared && Declared->Size)
    Size = Declared->Size;
  else if ((Declared && Declared->IsRestrict) ||
           (std::ranges::none_of(WrittenTypes, MayAlias) &&
            std::ranges::none_of(WrittenElements, MayAlias)))
    Size = sizeOf(Element);
  else if (const auto Last = largest(First.Levels[0], Points))
    Size = *Last + sizeOf(Element);
  else
    refuse("table-size", Out.Where,
           "the size of '" + Name + "' is not known, so it may overlap a grid");
  ir::Buffer Made{Name, Element, Out.pointer(Polynomial::of(First.Root))};
  Made.LookupBytes = Out.index(*Size);
  const auto [Entry, IsNew] =
      Tables.insert({ir::binary(Op::Add, Made.Base, Made.LookupBytes),
                     Out.Region.Buffers.size()});
  if (IsNew)
    Out.Region.Buffers.push_back(Made);
  return ir::lookup(Entry->second, Translate(First.Levels[0].expr()), Element);
}

} // namespace stencilc::frontend
