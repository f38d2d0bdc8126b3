#include "frontend/model/Buffers.h"

#include "frontend/eval/Budget.h"
#include "frontend/eval/Names.h"
#include "ir/Text.h"

#include <algorithm>
#include <cmath>

namespace stencilc::frontend {

constexpr int TimeAxis = ir::MaxAxes;
constexpr int MaxRunTimeRadius = 8;

void BufferShape::extendFootprint(int Axis, const Interval &Range) {
  Interval &Known =
      Footprint[Axis] ? *Footprint[Axis] : Footprint[Axis].emplace(Range);
  if (Range.First == Known.Last + 1 && !isNear(Known.Last, Range.Last))
    Known.Last = Range.Last;
  if (Range.Last == Known.First - 1 && !isNear(Known.First, Range.First))
    Known.First = Range.First;
  if (isNear(Known.First, Range.First))
    Known.First = lesser(Known.First, Range.First);
  if (isNear(Known.Last, Range.Last))
    Known.Last = greater(Known.Last, Range.Last);
}

Polynomial Buffers::rowLength(const BufferShape &Shape, int Axis) const {
  return divided(Shape.Stride[Axis], Shape.Stride[Axis + 1]);
}

/// Divides byte offsets by the strides, largest first, and leaves the remainder
/// in `Rest`. With a box the result is a point, and is kept within its row.
/// Without one it is an offset, which may be negative.
std::optional<DelinearisedAccess> Buffers::split(const BufferShape &Shape,
                                                 std::vector<Polynomial> Levels,
                                                 const Box *Points,
                                                 Polynomial &Rest) const {
  const int Tables = Levels.size() - 1;
  std::array<Polynomial, ir::MaxAxes + 1> At, Stride;
  std::ranges::copy(Shape.Stride, Stride.begin());
  Stride[TimeAxis] = Shape.StepStride;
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
    return std::abs(typical(Symbols, Stride[Axis]));
  });
  Polynomial Left = Levels.back();
  for (const int Axis : Order) {
    At[Axis] = quotient(Left, Stride[Axis]);
    Left = Left - At[Axis] * Stride[Axis];
  }
  if (Rest != 0 && Left != 0)
    return std::nullopt;
  Rest = Rest + Left;
  // Division rounds to nearest, so it gives the end of row r as a negative
  // column of row r + 1. That is undone here.
  for (int Rank = Order.size() - 1; Points && Rank > 0; --Rank) {
    const int Axis = Order[Rank], Outer = Order[Rank - 1];
    const auto Row = exactQuotient(Stride[Outer], Stride[Axis]);
    // A flat index may run along one row that is not the first.
    if (const std::vector<Polynomial> Ends = atCorners(At[Axis], *Points);
        Row && !(depends(Symbols, At[Outer]) & OnCounters) &&
        Ends.size() == 2 && isNear(Ends[1] - Ends[0], *Row)) {
      const Polynomial Rows = quotient(Ends[0], *Row);
      if (isNear(Ends[0], Rows * *Row)) {
        At[Axis] = At[Axis] - Rows * *Row;
        At[Outer] = At[Outer] + Rows;
      }
    }
    double Least = 0;
    if (Axis != TimeAxis && Shape.Footprint[Axis])
      Least = std::min<double>(
          0, Shape.Footprint[Axis]->First.constant().value_or(0));
    if (depends(Symbols, At[Axis]) & OnCounters)
      Least -= MaxRadius;
    if (Row && std::ranges::any_of(atCorners(At[Axis], *Points),
                                   [&](const Polynomial &End) {
                                     return typical(Symbols, End) < Least;
                                   })) {
      const int Sign = typical(Symbols, *Row) < 0 ? -1 : 1;
      At[Axis] = At[Axis] + Sign * *Row;
      At[Outer] = At[Outer] - Sign;
    }
  }
  DelinearisedAccess Located{nullptr, {At[0], At[1], At[2]}, 0};
  if (isNear(At[TimeAxis], 0))
    Located.StepOffset = At[TimeAxis].constantTerm();
  else
    Rest = Rest + At[TimeAxis] * Stride[TimeAxis];
  return Located;
}

std::optional<DelinearisedAccess>
Buffers::delinearise(const RotatingBuffer &Buffer, const Subscript &Address,
                     const Box &Points, Expr Item) const {
  std::vector<Polynomial> Levels;
  Polynomial Entry;
  if (Buffer.Origin.size() != Address.ByState.size())
    return std::nullopt;
  for (size_t State = 0; State < Buffer.Origin.size(); ++State) {
    const AddressChain &Origin = Buffer.Origin[State];
    AddressChain Relative = Address.ByState[State];
    if (Relative.Root != Origin.Root ||
        Relative.Levels.size() != Origin.Levels.size() ||
        Relative.StepEntry.has_value() != Origin.StepEntry.has_value())
      return std::nullopt;
    const Polynomial OwnEntry =
        Relative.StepEntry.value_or(0) - Origin.StepEntry.value_or(0);
    for (size_t Level = 0; Level < Origin.Levels.size(); ++Level)
      Relative.Levels[Level] = Relative.Levels[Level] - Origin.Levels[Level];
    if (State > 0 && (Relative.Levels != Levels || OwnEntry != Entry))
      return std::nullopt;
    Entry = OwnEntry;
    Levels = Relative.Levels;
  }
  if (Buffer.Shape->ItemStride != 0 && !Item)
    return std::nullopt;
  Levels.back() =
      Levels.back() - Buffer.Shape->StepStride * Polynomial::of(ir::step());
  if (Item)
    Levels.back() =
        Levels.back() - Buffer.Shape->ItemStride * Polynomial::of(Item);
  Polynomial Rest;
  auto Located = split(*Buffer.Shape, Levels, &Points, Rest);
  if (!Located || Rest != 0)
    return std::nullopt;
  if (Buffer.Shape->EntryStride) {
    const auto Level = exactQuotient(Entry, Buffer.Shape->EntryStride);
    if (!Level || !isNear(*Level, Polynomial::of(ir::step())))
      return std::nullopt;
    Located->StepOffset = Level->constantTerm();
  }
  Located->Buffer = &Buffer;
  return Located;
}

std::vector<DelinearisedAccess> Buffers::delinearise(const Subscript &Address,
                                                     Type Element,
                                                     const Box &Points,
                                                     Expr Item) const {
  BudgetScope::charge(2 * AllBuffers.size());
  std::vector<DelinearisedAccess> All;
  for (const RotatingBuffer &Each : AllBuffers)
    if (Each.Shape->Element == Element)
      if (const auto Located = delinearise(Each, Address, Points, Item))
        All.push_back(*Located);
  return All;
}

std::vector<const RotatingBuffer *>
Buffers::writtenWithRootOf(const Subscript &Address) const {
  std::vector<const RotatingBuffer *> All;
  for (const RotatingBuffer &Each : AllBuffers)
    if (Each.Shape->IsWritten &&
        Each.Origin[0].Root == Address.ByState[0].Root &&
        Each.Origin[0].Levels.size() == Address.ByState[0].Levels.size())
      All.push_back(&Each);
  return All;
}

/// The scalars in `P`, other than pointers.
static ExprSet integerScalarsOf(const Polynomial &P,
                                const SymbolTable &Symbols) {
  ExprSet Scalars;
  for (Expr Part : ir::nodesOf({P.expr()}))
    if (Symbols.symbol(Part, Symbol::Form::Scalar) && !Symbols.isPointer(Part))
      Scalars.insert(Part);
  return Scalars;
}

/// If two strides of one array differ only in the name of a size, as with
/// `to->cols` and `from->cols`, advises taking the two to be equal.
bool Buffers::adviseEqualSizes(const Polynomial &A, const Polynomial &B) {
  const ExprSet InA = integerScalarsOf(A, Symbols),
                InB = integerScalarsOf(B, Symbols);
  for (Expr X : InA)
    for (Expr Y : InB)
      if (!InB.contains(X) && !InA.contains(Y) &&
          X->ValueType == Y->ValueType &&
          Expander(Symbols).modular(substitute(B.expr(), Y, X)) == A &&
          !Assumed.Equal.contains(X) && !Assumed.Equal.contains(Y)) {
        Assumptions Revised = Assumed;
        Revised.Equal[Y] = X;
        AdviceOnRefusal = std::move(Revised);
        return true;
      }
  return false;
}

/// A second buffer in an array that is written must be another time level or
/// field of it, with the same strides. Refuses any other.
void Buffers::checkAgainstSameRoot(const Subscript &Address,
                                   const BufferShape &New, const Box &Points) {
  const std::string Name = nameOf(Symbols, Address.ByState[0].Root);
  const std::vector<const RotatingBuffer *> Others = writtenWithRootOf(Address);
  for (const RotatingBuffer *Other : Others) {
    const BufferShape &Old = *Other->Shape;
    for (int Axis = ir::MaxAxes - 1; Axis >= 0; --Axis)
      if (New.Stride[Axis] != Old.Stride[Axis] &&
          adviseEqualSizes(Old.Stride[Axis], New.Stride[Axis]))
        break;
    if (New.Stride == Old.Stride && New.StepStride == Old.StepStride &&
        New.EntryStride == Old.EntryStride)
      continue;
    // What the step always does is right, and so an option is to blame.
    if (New.Switches.empty())
      Builder.assume(nullptr, Old.Switches);
    refuse(
        Obstacle::MixedLayout, Builder.Where,
        "'" + Name +
            "' is indexed here with other strides than elsewhere in the step");
  }
  for (const RotatingBuffer *Other : Others) {
    // Time levels lie whole extents apart. If the offset between the buffers
    // instead holds a size that is also in the footprint's lower bound, that
    // size is a radius or the width of a halo.
    const Polynomial Apart =
        Address.ByState[0].Levels.back() - Other->Origin[0].Levels.back();
    Polynomial Rest;
    std::vector<Polynomial> Levels(Other->Origin[0].Levels.size());
    Levels.back() = Apart;
    const auto Located = split(New, Levels, &Points, Rest);
    for (int Axis = 0; Located && Axis < ir::MaxAxes; ++Axis)
      for (Expr Scalar : integerScalarsOf(Located->At[Axis], Symbols)) {
        const auto &Footprint = Other->Shape->Footprint[Axis];
        if (!Footprint ||
            !integerScalarsOf(Footprint->First, Symbols).contains(Scalar) ||
            (Axis > 0 &&
             New.Stride[Axis - 1] == New.Stride[Axis] * Polynomial::of(Scalar)))
          continue;
        const ir::RejectReason Why =
            refusal(Obstacle::RunTimeOffset, Builder.Where,
                    "an offset into '" + Name + "' is known only at run time");
        // A size that multiplies the extent is no radius, but the length of a
        // row in a flat loop over all the rows.
        if (Footprint->Last.coefficient(ir::convert(Scalar, Type::I64))
                .constant()) {
          Specialisation Radii{Scalar, {}, Why};
          for (int Radius = 1; Radius <= MaxRunTimeRadius; ++Radius)
            Radii.Values.push_back(ir::integer(Radius, Scalar->ValueType));
          AdviceOnRefusal = std::move(Radii);
        }
        refuse(Why);
      }
  }
}

void Buffers::addRotation(BufferShape &Shape,
                          std::vector<AddressChain> Origin) {
  const int First = Builder.Region.Buffers.size();
  std::vector<std::vector<AddressChain>> Cycle;
  do {
    Cycle.push_back(Origin);
    for (size_t State = 0; State < Origin.size(); ++State)
      Origin[State] = Cycle.back()[Evolution.nextState(State)];
  } while (Origin != Cycle[0]);
  // Translating a base address may add other buffers, so the numbers for these
  // are reserved first.
  Builder.Region.Buffers.resize(First + Cycle.size());
  const auto Bytes = [&](const Polynomial &P) {
    return P == 0 ? nullptr : Builder.index(P);
  };
  for (size_t Index = 0; Index < Cycle.size(); ++Index) {
    const AddressChain &Start = Cycle[Index][0];
    ir::Buffer Added{nameOf(Symbols, Start.Root), Shape.Element};
    Added.Name += writtenWithRootOf({Cycle[Index], {}}).empty()
                      ? ""
                      : ir::cat("#", AllBuffers.size());
    std::vector<Expr> Bases;
    for (const AddressChain &Each : Cycle[Index]) {
      // What follows the last table is the offset into its rows.
      std::vector<Polynomial> Levels = Each.Levels;
      if (Each.StepEntry)
        Levels.insert(Levels.begin(), *Each.StepEntry);
      Bases.push_back((Polynomial::of(Each.Root) + Levels[0]).expr());
      for (size_t Level = 1; Level < Levels.size(); ++Level)
        if (Levels[Level] !=
            (Level + 1 < Levels.size() ? 0 : Cycle[0][0].Levels.back()))
          refuse(Obstacle::Subscript, Builder.Where,
                 "an offset into '" + Added.Name +
                     "' is in an inner table, or differs between time levels");
    }
    Added.Base =
        Builder.pointer(Expander(Symbols).modular(Evolution.initially(Bases)));
    std::ranges::transform(Shape.Stride, Added.Stride.begin(), Bytes);
    Added.StepStride = Bytes(Shape.StepStride + Shape.EntryStride);
    Added.HasStepTable = Shape.EntryStride != 0;
    Added.ItemStride = Bytes(Shape.ItemStride);
    Added.TableAxes = Start.Levels.size() - 1;
    Added.RowOffset = Added.TableAxes || Added.HasStepTable
                          ? Bytes(Start.Levels.back())
                          : nullptr;
    Added.Successor =
        Cycle.size() > 1 ? First + (Index + 1) % Cycle.size() : -1;
    Builder.Region.Buffers[First + Index] = Added;
    AllBuffers.push_back(
        {&Shape, Cycle[Index], static_cast<int>(First + Index)});
  }
}

DelinearisedAccess Buffers::create(const Subscript &Address, Type Element,
                                   const Coordinates &At, const Box &Points,
                                   Expr Item, bool IsWritten, bool IsLayer) {
  const AddressChain &First = Address.ByState[0];
  const auto Fail = [&] {
    refuse(whyNotAffine(Address, Builder.Where, Symbols));
  };
  const int Tables = First.Levels.size() - 1;
  BufferShape New{Element,
                  {},
                  First.Levels.back().coefficient(ir::step()),
                  Item ? First.Levels.back().coefficient(Item) : 0,
                  IsWritten,
                  {},
                  Builder.switches()};
  if (First.StepEntry)
    New.EntryStride = First.StepEntry->coefficient(ir::step()).constantTerm();
  for (int Axis = 0; Axis < ir::MaxAxes && !Item; ++Axis)
    for (const auto &[Counter, Range] : Points) {
      if (At[Axis].coefficient(Counter) == 0)
        continue;
      const auto StrideIn = [&](const AddressChain &Each) {
        return Each.Levels[std::min(Axis, Tables)].coefficient(Counter) *
               At[Axis].coefficient(Counter);
      };
      New.Stride[Axis] = StrideIn(First);
      for (const AddressChain &Each : Address.ByState)
        if (std::ssize(Each.Levels) == Tables + 1 &&
            StrideIn(Each) != StrideIn(First) &&
            adviseEqualSizes(StrideIn(First), StrideIn(Each)))
          Fail();
    }
  // A buffer's strides in time and in a list apply before its tables of rows.
  if (Tables > 0 && (New.StepStride != 0 || New.ItemStride != 0))
    Fail();
  if (Tables > ir::MaxAxes || (New.EntryStride && New.StepStride != 0) ||
      !isLinear(Address, Symbols) ||
      std::count(New.Stride.begin(), New.Stride.begin() + Tables, 0))
    Fail();
  if (!IsLayer)
    checkAgainstSameRoot(Address, New, Points);

  std::vector<AddressChain> Origin = Address.ByState;
  for (AddressChain &Each : Origin) {
    if (std::ssize(Each.Levels) != Tables + 1 ||
        Each.StepEntry.has_value() != First.StepEntry.has_value())
      Fail();
    if (Each.StepEntry)
      Each.StepEntry = Each.StepEntry->with(ir::step(), 0);
    for (int Axis = 0; Axis < ir::MaxAxes; ++Axis) {
      Polynomial &Level = Each.Levels[std::min(Axis, Tables)];
      Level = Level - New.Stride[Axis] * At[Axis];
    }
    Each.Levels.back() = Each.Levels.back() -
                         New.StepStride * Polynomial::of(ir::step()) -
                         (Item ? New.ItemStride * Polynomial::of(Item) : 0);
    for (const Polynomial &Level : Each.Levels)
      if (depends(Symbols, Level) & Varying)
        Fail();
  }
  // The remaining offset is the start of a time level, plus a few elements that
  // are this access's offset from the point. Only the former belongs to the
  // origin.
  const AddressChain Lowest =
      std::ranges::min(Origin, {}, [&](const AddressChain &Each) {
        return std::abs(typical(Symbols, Each.Levels[0]));
      });
  Polynomial Rest;
  auto Offsets = split(New, Lowest.Levels, nullptr, Rest);
  // Division rounds to nearest, but in an array of structs the last fields of
  // one element must not count as part of the next.
  if (const int Last = Builder.Region.Axes - 1;
      Offsets && Rest.constant().value_or(0) < 0 &&
      New.Stride[Last].constant().value_or(0) > 0)
    Offsets->At[Last] = Offsets->At[Last] - 1;
  for (AddressChain &Each : Origin) {
    for (int Axis = 0; Offsets && Axis < ir::MaxAxes; ++Axis)
      if (Polynomial &Level = Each.Levels[std::min(Axis, Tables)];
          isNear(Offsets->At[Axis], 0))
        Level = Level - Offsets->At[Axis] * New.Stride[Axis];
  }
  const size_t Number = AllBuffers.size();
  addRotation(Shapes.emplace_back(New), Origin);
  const auto Located = delinearise(AllBuffers[Number], Address, Points, Item);
  if (!Located)
    Fail();
  return *Located;
}

/// An upper bound on an offset whose terms are not negative.
std::optional<Polynomial> Buffers::largest(const Polynomial &Offset,
                                           const Box &Points) {
  Polynomial Bound = Offset;
  for (Expr Atom : Offset.atoms()) {
    if (!(Symbols.depends(Atom) & Varying))
      continue;
    Expr Bare = Atom;
    while (Bare->Kind == Op::Convert &&
           isInteger(Bare->Operands[0]->ValueType) &&
           sizeOf(Bare->Operands[0]->ValueType) < sizeOf(Bare->ValueType))
      Bare = Bare->Operands[0];
    std::optional<Polynomial> Most;
    Expander Expand(Symbols);
    if (Points.contains(Atom))
      Most = Points.at(Atom).Last;
    else if (Bare->ValueType == Type::U8)
      Most = UINT8_MAX;
    else if (Bare->Kind == Op::Remainder || Bare->Kind == Op::BitAnd)
      Most = Expand.modular(Bare->Operands[1]) - (Bare->Kind == Op::Remainder);
    else if (ir::isComparison(Bare->Kind))
      Most = 1;
    else if (Bare->Kind == Op::Divide &&
             !(Symbols.depends(Bare->Operands[1]) & Varying))
      if (const auto Whole = largest(Expand.modular(Bare->Operands[0]), Points))
        Most = divided(*Whole, Expand.modular(Bare->Operands[1]));
    if (!Most || depends(Symbols, *Most) & Varying ||
        typical(Symbols, Offset.coefficient(Atom)) < 0)
      return std::nullopt;
    Bound = Bound.with(Atom, *Most);
  }
  return Bound;
}

Expr Buffers::lookup(const Subscript &Address, Type Element, const Box &Points,
                     const std::function<Expr(Expr)> &Translate) {
  const AddressChain &First = Address.ByState[0];
  const std::string Name = nameOf(Symbols, First.Root);
  if (First.Levels.size() != 1 || First.StepEntry ||
      !Address.Boundaries.empty() ||
      std::ranges::count(Address.ByState, First) != std::ssize(Address.ByState))
    refuse(whyNotAffine(Address, Builder.Where, Symbols));
  // The size serves to check that no store reaches the table. By C's rules none
  // can if the pointer is restrict, or if no grid has the table's type.
  const bool IsPointerVariable =
      Symbols.symbol(First.Root, Symbol::Form::Scalar);
  const Layout *Declared = IsPointerVariable
                               ? pathOf(Symbols, First.Root).TypeLayout
                               : pointeeOf(Symbols, First.Root);
  const auto MayAlias = [&](Type T) {
    return sizeOf(T) == 1 || sizeOf(Element) == 1 ||
           (sizeOf(T) == sizeOf(Element) && isReal(T) == isReal(Element));
  };
  std::optional<Polynomial> Size;
  if (!IsPointerVariable && Declared && Declared->Size)
    Size = Declared->Size;
  else if ((Declared && Declared->IsRestrict) ||
           (std::ranges::none_of(WrittenTypes, MayAlias) &&
            std::ranges::none_of(WrittenElements, MayAlias)))
    Size = sizeOf(Element);
  else if (const auto Last = largest(First.Levels[0], Points))
    Size = *Last + sizeOf(Element);
  else
    refuse(Obstacle::TableSize, Builder.Where,
           "the size of '" + Name + "' is not known, so it may overlap a grid");
  ir::Buffer Added{Name, Element, Builder.pointer(Polynomial::of(First.Root))};
  Added.LookupBytes = Builder.index(*Size);
  const auto [Entry, IsNew] =
      Tables.insert({ir::binary(Op::Add, Added.Base, Added.LookupBytes),
                     Builder.Region.Buffers.size()});
  if (IsNew)
    Builder.Region.Buffers.push_back(Added);
  return ir::lookup(Entry->second, Translate(First.Levels[0].expr()), Element);
}

} // namespace stencilc::frontend
