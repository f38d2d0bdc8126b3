#include "frontend/eval/Evaluator.h"

#include <algorithm>

namespace stencilc::frontend {

/// The most scalars in an object that is copied, or is indexed by a choice.
constexpr int64_t MaxObjectScalars = 1024;
constexpr int64_t MaxChoices = 32;

bool Evaluator::isLocal(Expr CellOrRoot) const {
  return Locals.contains(Table.variableOf(CellOrRoot));
}

bool Evaluator::isAlive(Expr Cell) const {
  return !isLocal(Cell) ||
         std::ranges::count(At.Declared, Table.variableOf(Cell));
}

/// Its variable's place among those in scope, or -1 if the step did not declare
/// it.
int Evaluator::declarationOf(Expr Cell) const {
  const auto Found = std::find(At.Declared.rbegin(), At.Declared.rend(),
                               Table.variableOf(Cell));
  return At.Declared.rend() - Found - 1;
}

void Evaluator::declare(const Variable &Var) {
  Locals.insert(&Var);
  At.Declared.push_back(&Var);
  std::erase_if(Now.Cells, [&](const auto &Entry) {
    return Table.variableOf(Entry.first) == &Var;
  });
}

Expr Evaluator::cellAt(Expr Address, Type T) const {
  const auto [Root, Offset] = Table.rooted(Address);
  const Symbol *Base = Offset ? Table.symbol(Root) : nullptr;
  if (!Base || Base->Kind > Symbol::Form::Cell || Given.Arrays.contains(Root))
    return nullptr;
  return Table.cell(Root, *Offset, T);
}

Expr Evaluator::valueOf(Expr Cell, const ExprMap &Cells) {
  if (const auto Found = Cells.find(Cell); Found != Cells.end())
    return Found->second;
  if (!isLocal(Cell))
    return Cell;
  const Variable &Var = *Table.variableOf(Cell);
  return Table.unknown(Table.symbol(Cell)->ValueType,
                       refusal("unsupported-code", Var.Where,
                               "'" + Var.Name + "' is read before it is set"),
                       nullptr, Cell);
}

Expr Evaluator::memberArray(Expr Address, const Layout *Of) {
  const auto [Root, Offset] = Table.rooted(Address);
  const Symbol *Base = Offset ? Table.symbol(Root) : nullptr;
  if (!Base || Base->Kind > Symbol::Form::Cell || Given.Arrays.contains(Root))
    return Address;
  return Table.member(Root, *Offset, Of);
}

/// An array that the step declares has no storage, so its elements are chosen.
Expr Evaluator::loadLocalArray(Expr Address, Expr Root, Type T, const Node &N) {
  const int64_t Count = Table.symbol(Root)->Of->Size / sizeOf(T);
  if (Count == 0 || Count > MaxChoices)
    refuse("scratch-array", where(N),
           "'" + Table.variableOf(Root)->Name +
               "' is an array inside the step");
  Expr Offset = substitute(Address, Root, ir::integer(0));
  Expr Value = nullptr;
  for (int64_t Bytes = (Count - 1) * sizeOf(T); Bytes >= 0;
       Bytes -= sizeOf(T)) {
    Expr Element = valueOf(Table.cell(Root, Bytes, T), Now.Cells);
    Value = Value
                ? ir::select(ir::binary(Op::Equal, Offset, ir::integer(Bytes)),
                             Element, Value)
                : Element;
  }
  return Value;
}

/// What a variable from before the step is known to hold there; or null.
Expr Evaluator::constantAt(Expr Address, Type T) {
  const auto [Root, Offset] = Table.rooted(Address);
  const Variable *Var = Offset && !Table.symbol(Root, Symbol::Form::Cell)
                            ? Table.variableOf(Root)
                            : nullptr;
  if (!Var || !Var->Constant || Locals.contains(Var))
    return nullptr;
  if (Var->Of->Kind == Layout::Form::Scalar)
    return Offset == 0 && T == Var->Of->Scalar ? run(*Var->Constant) : nullptr;
  if (!Constants.contains(Var)) {
    Assumptions Sizes;
    Sizes.Constant = Given.Constant;
    Evaluator Initialiser(Sizes, Table);
    Initialiser.At.InUnit = true;
    Initialiser.run(*Var->Constant);
    Constants[Var] = Initialiser.Now.Cells;
  }
  const auto Known = Constants[Var].find(Table.cell(Root, *Offset, T));
  return Known != Constants[Var].end() ? Known->second : nullptr;
}

/// Notes that the step loads or stores a cell, or loads a Lookup.
void Evaluator::touch(Expr Place, const Node &N) {
  if (!isLocal(Place)) {
    if (Place->Kind != Op::Lookup)
      Result.Cells.insert(Place);
    if (Now.When.empty() && Result.Halts.empty())
      (At.Loops.empty() ? Result.Certain : Result.CertainInSweeps)
          .insert(Place);
    return;
  }
  // Cells are taken to be distinct, which two views of one byte are not.
  const Variable *Var = Table.variableOf(Place);
  const auto [Entry, IsNew] =
      LocalCells.insert({{Var, Table.outermost(Place).second}, Place});
  const auto Overlaps = [](const auto &First, const auto &Second) {
    return First.first.first == Second.first.first &&
           First.first.second + sizeOf(First.second->ValueType) >
               Second.first.second;
  };
  if (IsNew ? (Entry != LocalCells.begin() &&
               Overlaps(*std::prev(Entry), *Entry)) ||
                  (std::next(Entry) != LocalCells.end() &&
                   Overlaps(*Entry, *std::next(Entry)))
            : Entry->second != Place) {
    if (IsNew)
      LocalCells.erase(Entry);
    refuse("unsupported-type", where(N),
           "'" + Var->Name + "' is accessed as two types");
  }
}

/// The step's own variables have no storage for an address to point into.
void Evaluator::requireStorage(Expr Address, const Node &N) {
  for (Expr Part : ir::nodesOf({Address}))
    if (isLocal(Part) && !Table.symbol(Part, Symbol::Form::Cell))
      refuse("scratch-array", where(N),
             "'" + Table.variableOf(Part)->Name +
                 "' is an array inside the step");
}

Expr Evaluator::load(Expr Address, Type T, const Node &N) {
  if (!Now.Live)
    return zero(T);
  const std::vector<Expr> &Of = Address->Operands;
  // std::max and its like return a choice between references.
  if (Address->Kind == Op::Select &&
      (cellAt(Of[1], T) || cellAt(Of[2], T) || Table.depends(Of[0]) & OnRead))
    return ir::select(Of[0], load(Of[1], T, N), load(Of[2], T, N));
  const auto [Root, Offset] = Table.rooted(Address);
  const Variable *Var = Root && !Table.symbol(Root, Symbol::Form::Cell)
                            ? Table.variableOf(Root)
                            : nullptr;
  if (Var && Locals.contains(Var) && !Offset)
    return loadLocalArray(Address, Root, T, N);
  if (Expr Known = constantAt(Address, T))
    return Known;
  if (Expr Cell = cellAt(Address, T)) {
    touch(Cell, N);
    if (At.Operators)
      Loads.push_back(Cell);
    if (!isLocal(Cell) && !Now.Cells.contains(Cell) &&
        (!Table.variableOf(Cell) || Table.variableOf(Cell)->MayBeAliased))
      UnitReads.push_back({Cell, Now.When, where(N)});
    Expr Value = valueOf(Cell, Now.Cells);
    return Given.Constant.contains(Value) ? Given.Constant.at(Value) : Value;
  }
  if (!Root)
    requireStorage(Address, N);
  Expr Read = Table.read(Address, {Result.Effects.size(),
                                   At.Loops.empty() ? -1 : At.Loops.back(), T,
                                   where(N)});
  touch(Read, N);
  if (At.Operators && T != Type::Pointer)
    Loads.push_back(Table.baseOf(Address));
  if (At.Loops.empty())
    UnitReads.push_back({Read, Now.When, where(N)});
  return Read;
}

Effect &Evaluator::record(Effect::Form Kind, const Node &N) {
  for (const auto &[Cell, Value] : Now.Cells)
    if (Value != Cell && !isLocal(Cell))
      Result.ChangedBeforeEffects.insert(Cell);
  Effect &New = Result.Effects.emplace_back();
  New.Kind = Kind;
  New.Loops = At.Loops;
  New.When = Now.When;
  New.By = At.Running;
  New.Where = where(N);
  return New;
}

void Evaluator::store(Expr Address, Expr Value, Type T, const Node &N) {
  if (!Now.Live)
    return;
  if (Expr Cell = cellAt(Address, T)) {
    touch(Cell, N);
    if (At.Operators)
      Stores.push_back({Cell, declarationOf(Cell)});
    Now.Cells[Cell] = Value;
    return;
  }
  requireStorage(Address, N);
  if (At.Operators)
    Stores.push_back({Table.baseOf(Address), -1});
  if (T == Type::Pointer)
    refuse("subscript", where(N),
           "a table of pointers changes within the step");
  Effect &Store = record(Effect::Form::Store, N);
  Store.Address = Address;
  Store.Value = Value;
}

/// The one type of number that fills an object, if there is one.
static std::optional<Type> soleElement(const Layout &Of) {
  if (Of.Kind == Layout::Form::Array)
    return soleElement(*Of.Inner);
  if (Of.Fields.size() == 1 && Of.Fields[0].Of->Size == Of.Size)
    return soleElement(*Of.Fields[0].Of);
  if (Of.Kind == Layout::Form::Scalar && Of.Scalar != Type::Pointer)
    return Of.Scalar;
  return std::nullopt;
}

void Evaluator::addParts(Expr Address, const Layout &Of, const Node &N,
                         std::vector<Part> &Into) {
  if (std::ssize(Into) > MaxObjectScalars)
    refuse("limit", where(N), "a whole array is copied as a value");
  if (Of.Kind == Layout::Form::Scalar)
    return Into.push_back({Address, Of.Scalar});
  if (Of.Kind == Layout::Form::Other || Of.Size == 0)
    refuse("unsupported-type", where(N),
           "an object of this type is not modelled");
  for (const Layout::Field &Field : Of.Fields) {
    Expr Inner = ir::plus(Address, Field.Offset);
    addParts(Field.Of->Kind == Layout::Form::Array
                 ? memberArray(Inner, Field.Of)
                 : Inner,
             *Field.Of, N, Into);
  }
  if (Of.Kind != Layout::Form::Array)
    return;
  if (const auto T = soleElement(Of);
      T && N.Children.size() == 2 && Of.Size / sizeOf(*T) > MaxObjectScalars)
    return Into.push_back({Address, *T, Of.Size / sizeOf(*T)});
  for (int64_t Offset = 0; Offset < Of.Size; Offset += Of.Inner->Size)
    addParts(ir::plus(Address, Offset), *Of.Inner, N, Into);
}

/// Copies or swaps by a sweep.
void Evaluator::moveArray(const Part &To, Expr From, const Node &N) {
  const Type T = To.Element;
  Sweep &Bulk = Result.Sweeps[openSweep(N)];
  Bulk.Lo = ir::integer(0);
  Bulk.Hi = ir::integer(To.Count);
  Bulk.IsBulk = true;
  Expr Offset = ir::binary(Op::Multiply, Bulk.Counter, ir::integer(sizeOf(T)));
  Expr Target = ir::binary(Op::Add, To.Address, Offset);
  Expr Source = ir::binary(Op::Add, From, Offset);
  Expr Old = N.Kind == Form::Swap ? load(Target, T, N) : nullptr;
  store(Target, load(Source, T, N), T, N);
  if (Old)
    store(Source, Old, T, N);
  At.Loops.pop_back();
}

Expr Evaluator::moveObject(const Node &N) {
  const std::vector<Expr> Objects = operands(N);
  Expr Target = Objects[0];
  std::vector<Part> To, From;
  addParts(Target, *N.Of, N, To);
  if (N.Children.size() == 1) {
    for (const auto &[Address, T, Count] : To)
      store(Address,
            N.FillsWithUnknown
                ? Table.unknown(T,
                                refusal("opaque-call", where(N),
                                        "this comes from a library"),
                                &N, Address, Result.Quiet.size())
                : zero(T),
            T, N);
    return Target;
  }
  addParts(Objects[1], *N.Of, N, From);
  std::vector<std::tuple<Expr, Expr, Type>> Moves;
  for (size_t Place = 0; Place < To.size(); ++Place) {
    const auto &[Address, T, Count] = To[Place];
    if (Count > 1) {
      moveArray(To[Place], From[Place].Address, N);
      continue;
    }
    Moves.emplace_back(Address, load(From[Place].Address, T, N), T);
    if (N.Kind == Form::Swap)
      Moves.emplace_back(From[Place].Address, load(Address, T, N), T);
  }
  for (const auto &[Address, Value, T] : Moves)
    store(Address, Value, T, N);
  return Target;
}

Expr Evaluator::moveBytes(const Node &N) {
  const bool Copies = N.Kind == Form::MoveBytes;
  const std::vector<Expr> Arguments = operands(N);
  Expr To = Arguments[0], From = Copies ? Arguments[1] : nullptr;
  Expander Expand(Table);
  const Polynomial Bytes = Expand.modular(Arguments.back());
  const Polynomial Count = divided(Bytes, sizeOf(N.Type));
  const auto Move = [&](Expr Offset) {
    return Copies ? load(ir::binary(Op::Add, From, Offset), N.Type, N)
                  : zero(N.Type);
  };
  if (const auto Few = Count.constant();
      Few && *Few * sizeOf(N.Type) == Bytes &&
      *Few <= (isLocal(Table.rooted(To).Root ? Table.rooted(To).Root : To)
                   ? MaxObjectScalars
                   : Given.Unroll.Outer)) {
    std::vector<Expr> Values;
    Values.reserve(std::max<int64_t>(*Few, 0));
    for (int64_t Place = 0; Place < *Few; ++Place)
      Values.push_back(Move(ir::integer(Place * sizeOf(N.Type))));
    for (int64_t Place = 0; Place < *Few; ++Place)
      store(ir::plus(To, Place * sizeOf(N.Type)), Values[Place], N.Type, N);
    return To;
  }
  Sweep &Bulk = Result.Sweeps[openSweep(N)];
  Bulk.Lo = ir::integer(0);
  Bulk.Hi = Count.expr();
  Bulk.IsBulk = true;
  Expand.Facts.push_back(Count * sizeOf(N.Type) - Bytes);
  for (const Polynomial &Fact : Expand.Facts)
    Bulk.Facts.push_back(Fact.expr());
  Expr Offset =
      ir::binary(Op::Multiply, Bulk.Counter, ir::integer(sizeOf(N.Type)));
  store(ir::binary(Op::Add, To, Offset), Move(Offset), N.Type, N);
  At.Loops.pop_back();
  return To;
}

} // namespace stencilc::frontend
