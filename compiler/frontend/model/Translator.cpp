#include "frontend/model/Translator.h"

#include "frontend/eval/Names.h"

#include <algorithm>

namespace stencilc::frontend {

using Form = Symbol::Form;

Translator::Translator(const Trace &Step, Recurrences &Time, Symbols &Table,
                       Demands &Wanted)
    : Step(Step), Time(Time), Table(Table), Wanted(Wanted),
      Scalars([this](Expr E, Rewriter &Self) { return translate(E, Self); }) {}

static Expr asPointer(Expr Address) {
  const bool WasPointer = Address->Kind == Op::Convert &&
                          Address->Operands[0]->ValueType == Type::Pointer;
  return WasPointer ? Address->Operands[0]
                    : ir::convert(Address, Type::Pointer);
}

Expr Translator::pointer(const Polynomial &Address) {
  for (Expr Atom : Address.atoms())
    if (Table.isPointer(Atom) && Address.coefficient(Atom) == 1)
      return ir::binary(Op::Add, asPointer(scalar(Atom)),
                        index(Address - Polynomial::of(Atom)));
  return asPointer(index(Address));
}

Expr Translator::fromParameters(Expr E) {
  if (Table.depends(E) & ~OnCell)
    return nullptr;
  MayLoad = false;
  Expr Result = Rewriter(
      [&](Expr Part, Rewriter &Self) { return translate(Part, Self); })(E);
  MayLoad = true;
  return Result;
}

Expr Translator::parameter(Expr Symbol) {
  const Type T = Table.symbol(Symbol)->ValueType;
  const size_t Number =
      std::ranges::find(Parameters, Symbol) - Parameters.begin();
  if (Number == Parameters.size()) {
    Parameters.push_back(Symbol);
    Region.Parameters.push_back({nameOf(Table, Symbol), T});
  }
  return ir::convert(ir::parameter(Number, T), asArithmetic(T));
}

Expr Translator::loneScalar(Expr Symbol, Expr Address, Type T) {
  Expander Expand(Table);
  const ir::Buffer Lone{nameOf(Table, Symbol), T,
                        pointer(Expand.modular(Address))};
  for (const Polynomial &Fact : Expand.Facts)
    require(Fact);
  Region.Buffers.push_back(Lone);
  Loaded.insert(Symbol);
  return ir::convert(ir::load({static_cast<int>(Region.Buffers.size() - 1)}, T),
                     asArithmetic(T));
}

Expr Translator::carry(Expr Cell, Expr Initial) {
  const auto [Entry, IsNew] = Carried.insert({Cell, Region.Carried.size()});
  const int Number = Entry->second;
  if (IsNew) {
    const std::string Name = nameOf(Table, Cell);
    if (Table.isPointer(Cell))
      refuse("subscript", Where,
             "'" + Name +
                 "' neither rotates nor advances evenly from step to step");
    Region.Carried.push_back({Name, Cell->ValueType, scalar(Initial)});
    Expr Next = scalar(Time.resolve(Step.Next.at(Cell)));
    Region.Carried[Number].Next = Next;
  }
  return ir::carried(Number, Cell->ValueType);
}

/// Sweeps that fold into one scalar in turn make one reduction.
Expr Translator::reduction(Expr Folded) {
  const int Last = *foldOf(Folded);
  if (Reductions.contains(Last) && Reductions[Last].second == Folded)
    return ir::reduced(Reductions[Last].first, Folded->ValueType);
  const int Number = Region.Reductions.size();
  const Fold &Outer = Step.Folds[Last];
  ir::Reduction Made{Outer.Name.empty() ? "a flag" : Outer.Name,
                     Folded->ValueType, Outer.Kind};
  Made.AnyOrder = true;
  bool SkipsNaN = false;
  Expr Initial = Folded;
  for (; foldOf(Initial) && Step.Folds[*foldOf(Initial)].Kind == Outer.Kind;
       Initial = Initial->Operands[1]) {
    const Fold &Each = Step.Folds[*foldOf(Initial)];
    if (Each.IsAbsorbed ||
        !Reductions.insert({*foldOf(Initial), {Number, Folded}}).second)
      break;
    Made.NeedsOrderedValues |= Each.OrderMatters;
    Made.Regrouped |= Each.Regrouped;
    SkipsNaN |= Each.SkipsNaN;
    Made.AnyOrder &= std::ranges::all_of(Step.Effects, [&](const Effect &Term) {
      return Term.Fold != foldOf(Initial) || Term.By == Threads::Divided;
    });
  }
  if (Table.depends(Initial) & (OnFold | OnCounters) ||
      (Table.depends(Initial) & OnRead))
    refuse("reduction-use", Where,
           "'" + Made.Name + "' is used before it is complete");
  Region.Reductions.emplace_back();
  Made.Initial = scalar(Initial);
  Made.NeedsOrderedValues |=
      SkipsNaN &&
      (Initial->Kind != Op::Real || Initial->RealValue != Initial->RealValue);
  Region.Reductions[Number] = Made;
  return ir::reduced(Number, Made.ValueType);
}

Expr Translator::sample(Expr Read) {
  if (Table.isPointer(Read))
    refuse("subscript", Table.reading(Read).Where,
           "a row's pointer is kept after the sweep");
  const auto [Entry, IsNew] = Sampled.insert({Read, Region.Reductions.size()});
  if (IsNew)
    Region.Reductions.push_back({nameOf(Table, Read), Read->ValueType,
                                 ir::Reduction::Operator::Sum,
                                 neutralOfSum(Read->ValueType)});
  Wanted.Samples.insert(Read);
  return ir::reduced(Entry->second, Read->ValueType);
}

std::optional<int> Translator::reductionOf(int Fold) const {
  if (!Reductions.contains(Fold))
    return std::nullopt;
  return Reductions.at(Fold).first;
}

std::optional<int> Translator::reductionOf(Expr Sample) const {
  if (!Sampled.contains(Sample))
    return std::nullopt;
  return Sampled.at(Sample);
}

/// Whether a call site can compute an address without a test of its own.
static bool isSafe(Expr Address) {
  return std::ranges::none_of(ir::nodesOf({Address}), [](Expr Part) {
    return isCallLike(Part) || isReal(Part->ValueType) ||
           ((Part->Kind == Op::Divide || Part->Kind == Op::Remainder) &&
            ir::constantOf(Part->Operands[1]).value_or(0) <= 0);
  });
}

Expr Translator::translate(Expr E, Rewriter &Self) {
  const std::vector<Expr> &Of = E->Operands;
  if (E->Kind == Op::Convert && Of[0]->Kind == Op::Exactly &&
      E->ValueType == Type::I64)
    return Self(Of[0]->Operands[0]);
  if (E->Kind == Op::Exactly)
    return ir::convert(Self(Of[0]), E->ValueType);
  if (E->Kind == Op::Assuming) {
    require(Expander(Table).modular(Of[0]), {}, "empty");
    return Self(Of[1]);
  }
  if (foldOf(E))
    return reduction(E);
  if (E->Kind == Op::Lookup)
    return Time.isWritten(Of[0]) ? sample(E) : LoadTable(E);
  const Symbol *S = Table.symbol(E);
  if (!S)
    return nullptr;
  switch (S->Kind) {
  case Form::Cell: {
    // An element may be out of bounds where the loop would not have read it,
    // so it is loaded after the guards rather than at the call site. But the
    // guards themselves use integers.
    const AccessPath Path = pathOf(Table, E);
    if (!MayLoad || Table.isPointer(E) || Step.Next.contains(E) ||
        (Path.Of && !Path.Suffix.ends_with("]")) ||
        (!isReal(E->ValueType) && !Time.isCertain(E)) ||
        (Table.symbol(S->Root, Form::Cell) && Table.variableOf(S->Root) &&
         Table.variableOf(S->Root)->IsReference))
      return parameter(E);
    return loneScalar(E, ir::binary(Op::Add, S->Root, ir::integer(S->Offset)),
                      S->ValueType);
  }
  case Form::Address:
  case Form::Member:
    return parameter(E);
  case Form::Held:
    if (isReal(E->ValueType) || Time.isCertain(E) || !isSafe(S->Root))
      return loneScalar(E, S->Root, S->ValueType);
    if (std::ranges::count(Parameters, E) == 0)
      Region.AddressTaken.push_back(
          {asPointer(scalar(S->Root)), sizeOf(S->ValueType)});
    return parameter(E);
  case Form::Carried:
    Wanted.Carried.insert(S->Root);
    return carry(S->Root, S->Root);
  case Form::Unknown:
    refuse(S->Why);
  default:
    refuse("subscript", Where,
           "a counter is used in a way that is not modelled");
  }
}

void Translator::guard(Expr Holds, const char *Reason) {
  Expr Test = scalar(Holds);
  if (ir::constantOf(Test).value_or(0) == 0 &&
      std::ranges::count(Region.Guards, Test, &ir::Guard::Holds) == 0)
    Region.Guards.push_back({Test, Reason});
}

void Translator::require(const Polynomial &Fact, const Box &Over,
                         const char *Reason) {
  const auto Fail = [&] {
    refuse("subscript", Where, "this index arithmetic may wrap round");
  };
  for (Expr Atom : Fact.atoms()) {
    const unsigned Bits = Table.depends(Atom) & Varying;
    if (!Bits)
      continue;
    if (Fact.coefficient(Atom).coefficient(Atom) != 0)
      Fail();
    if (Atom == ir::step() || Over.contains(Atom))
      continue;
    Table.requireKnown(Atom);
    // Any other atom is replaced by each of its extremes.
    Expander Expand(Table);
    std::vector<Polynomial> Values;
    Expr Bare = Atom->Kind == Op::Convert ? Atom->Operands[0] : Atom;
    if (const auto Found = residueOf(Atom)) {
      Values = {0, Found->Modulus - 1};
      if (Found->MayBeNegative)
        Expand.Facts.push_back(Expand.exact(Found->Dividend));
    } else if (Bare->Kind == Op::Select) {
      Values = {Expand.modular(Bare->Operands[1]),
                Expand.modular(Bare->Operands[2])};
    } else if (Bare->Kind == Op::Divide &&
               ir::constantOf(Bare->Operands[1]) > 0) {
      Values = {0, Expand.exact(Bare->Operands[0])};
    } else {
      Fail();
    }
    for (const Polynomial &Value : Values)
      require(Fact.with(Atom, Value), Over, Reason);
    for (const Polynomial &Further : Expand.Facts)
      require(Further, Over, Reason);
    return;
  }
  if (depends(Table, Fact) & OnCounters) {
    for (const Polynomial &Corner : atCorners(Fact, Over))
      require(Corner, Over, Reason);
    return;
  }
  const int64_t Constant = Fact.constantTerm();
  if (Fact.constant() && Constant < 0)
    Fail();
  if (Fact.constant() ||
      (Constant >= 0 && (Fact - Constant) == Polynomial::of(ir::step())))
    return;
  Expr Sum = index(Fact - Constant);
  const auto [Entry, IsNew] =
      Bounded.insert({Sum, {Region.Guards.size(), Constant}});
  auto &[Number, Least] = Entry->second;
  if (IsNew)
    Region.Guards.emplace_back();
  Least = std::min(Least, Constant);
  Region.Guards[Number] = {
      ir::binary(Op::GreaterEqual, Sum, ir::integer(-Least)), Reason};
}

bool Translator::isGuarded(Expr Scalar) const {
  return Loaded.contains(Scalar) || Step.Next.contains(Scalar) ||
         std::ranges::count(Parameters, Scalar) > 0;
}

/// Whether a cell could be a buffer's element, or another cell by a second
/// name, where one of the two is written.
bool Translator::mayBeAliased(Expr Cell) const {
  const Variable *Var = Table.variableOf(Cell);
  if (Var && !Var->MayBeAliased)
    return false;
  const bool Written = Step.changes(Cell);
  const auto Meets = [&](Type T) {
    return sizeOf(T) == 1 || sizeOf(Cell->ValueType) == 1 ||
           (sizeOf(T) == sizeOf(Cell->ValueType) &&
            isReal(T) == isReal(Cell->ValueType));
  };
  if (!Var || pathOf(Table, Cell).Suffix.ends_with("]"))
    return true;
  for (int Number = 0; Number < std::ssize(Region.Buffers); ++Number)
    if (const ir::Buffer &B = Region.Buffers[Number];
        Written ? B.Stride == decltype(B.Stride){} ||
                      (!Table.isPointer(Cell) && Meets(B.Element))
                : !Table.isPointer(Cell) && Meets(B.Element) &&
                      ir::isWritten(Region, Number))
      return true;
  const auto IsIndirect = [&](Expr Other) {
    return !Table.variableOf(Other) && (Written || Step.changes(Other));
  };
  return std::ranges::any_of(Step.Cells, IsIndirect) ||
         std::ranges::any_of(Parameters, IsIndirect);
}

/// Cells were taken to be distinct from each other and from the arrays.
void Translator::holdScalars() {
  const auto NeedsHolding = [&](Expr Cell) {
    return mayBeAliased(Cell) &&
           (Step.changes(Cell) || std::ranges::count(Parameters, Cell) > 0);
  };
  const auto AddressOf = [&](Expr Cell) {
    const auto [Root, Offset] = Table.outermost(Cell);
    return pointer(Polynomial::of(Root) + Offset);
  };
  // The pointer through which a cell is reached is a cell too.
  ExprSet Cells = Step.Cells;
  for (size_t Known = SIZE_MAX;
       std::exchange(Known, Parameters.size()) != Parameters.size();) {
    for (Expr Symbol : Parameters)
      if (Table.symbol(Symbol, Form::Cell))
        Cells.insert(Symbol);
    for (Expr Cell : Cells)
      if (NeedsHolding(Cell))
        AddressOf(Cell);
  }
  std::map<std::pair<unsigned, int64_t>, Expr> ByPlace;
  for (Expr Cell : Cells) {
    const auto [Root, Offset] = Table.outermost(Cell);
    if (!ByPlace.insert({{Root->Id, Offset}, Cell}).second)
      refuse("unsupported-type", Where,
             "'" + nameOf(Table, Cell) + "' is accessed as two types");
  }
  std::pair<unsigned, int64_t> End, HeldEnd;
  for (const auto &[Place, Cell] : ByPlace) {
    if (Place < End)
      refuse("unsupported-type", Where,
             "'" + nameOf(Table, Cell) + "' is accessed as two types");
    const int Bytes = sizeOf(Cell->ValueType);
    End = {Place.first, Place.second + Bytes};
    const bool Written = Step.changes(Cell);
    if (!NeedsHolding(Cell))
      continue;
    if (Place == HeldEnd && !Region.AddressTaken.empty() &&
        Region.AddressTaken.back().Written == Written)
      Region.AddressTaken.back().Bytes += Bytes;
    else
      Region.AddressTaken.push_back({AddressOf(Cell), Bytes, Written});
    HeldEnd = End;
  }
}

/// Guards and addresses are evaluated on entry, though the loop may divide only
/// after a test of its own.
void Translator::guardDivisors() {
  std::vector<Expr> OnEntry;
  OnEntry.reserve(Region.Guards.size());
  for (const ir::Guard &Each : Region.Guards)
    OnEntry.push_back(Each.Holds);
  for (const ir::Buffer &B : Region.Buffers) {
    OnEntry.insert(OnEntry.end(),
                   {B.Base, B.StepStride, B.ItemStride, B.LookupBytes});
    OnEntry.insert(OnEntry.end(), B.Stride.begin(), B.Stride.end());
  }
  for (const ir::AddressTakenScalar &Each : Region.AddressTaken)
    OnEntry.push_back(Each.Address);
  for (const ir::HostRead &Each : Region.HostReads)
    OnEntry.push_back(Each.Address);
  auto Next = Region.Guards.begin();
  ExprSet Divisors;
  for (Expr Part : ir::nodesOf(OnEntry)) {
    if ((Part->Kind != Op::Divide && Part->Kind != Op::Remainder) ||
        !isInteger(Part->ValueType))
      continue;
    Expr By = Part->Operands[1];
    if (ir::constantOf(By) || By->Variation || !Divisors.insert(By).second)
      continue;
    Next = 1 + Region.Guards.insert(
                   Next, {ir::binary(Op::NotEqual, By, zero(By->ValueType)),
                          "divisor"});
  }
}

void Translator::finish() {
  for (const Polynomial &Fact : std::vector(Time.Facts))
    require(Fact, {}, "rotation");
  for (const ir::Guard &Each : std::vector(Time.Guards))
    guard(Each.Holds, Each.Reason.c_str());
  holdScalars();
  guardDivisors();
}

} // namespace stencilc::frontend
