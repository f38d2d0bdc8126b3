// Evaluating loads, stores and copies. An address at a constant offset from a
// root names a scalar, whose value is followed. Any other is an array element.
#include "frontend/eval/Evaluator.h"

#include "frontend/eval/Upwind.h"

#include <algorithm>

namespace stencilc::frontend {

/// The most scalars in an object that is copied, and in a local array that is
/// read at a subscript which is not constant.
constexpr int64_t MaxObjectScalars = 1024;
constexpr int64_t MaxChoices = 32;

bool Evaluator::isLocal(Expr ScalarOrRoot) const {
  return Locals.contains(Symbols.variableOf(ScalarOrRoot));
}

bool Evaluator::isAlive(Expr Scalar) const {
  return !isLocal(Scalar) ||
         std::ranges::count(Nesting.Declared, Symbols.variableOf(Scalar));
}

/// The index of the scalar's variable in `Nesting.Declared`, or -1 if the step
/// did not declare it.
int Evaluator::declarationOf(Expr Scalar) const {
  const auto Entry =
      std::find(Nesting.Declared.rbegin(), Nesting.Declared.rend(),
                Symbols.variableOf(Scalar));
  return Nesting.Declared.rend() - Entry - 1;
}

void Evaluator::declare(const Variable &Var) {
  Locals.insert(&Var);
  Nesting.Declared.push_back(&Var);
  std::erase_if(Current.Scalars, [&](const auto &Entry) {
    return Symbols.variableOf(Entry.first) == &Var;
  });
}

Expr Evaluator::scalarAt(Expr Address, Type T) const {
  const auto [Root, Offset] = Symbols.rooted(Address);
  const Symbol *Base = Offset ? Symbols.symbol(Root) : nullptr;
  if (!Base || Base->Kind > Symbol::Form::Scalar ||
      Assumed.Arrays.contains(Root) || Symbols.workArrayOf(Root))
    return nullptr;
  return Symbols.scalar(Root, *Offset, T);
}

Expr Evaluator::valueOf(Expr Scalar, const ExprMap &Scalars) {
  if (const auto Entry = Scalars.find(Scalar); Entry != Scalars.end())
    return Entry->second;
  if (!isLocal(Scalar))
    return Scalar;
  // A waived call may have set it.
  if (Waived)
    return Waived->standIn(nullptr, Scalar->ValueType, false);
  const Variable &Var = *Symbols.variableOf(Scalar);
  return Symbols.unknown(Symbols.symbol(Scalar)->ValueType,
                         refusal(Obstacle::Uninitialised, Var.Where,
                                 "'" + Var.Name + "' is read before it is set"),
                         nullptr, Scalar);
}

Expr Evaluator::memberArray(Expr Address, const Layout *Object) {
  const auto [Root, Offset] = Symbols.rooted(Address);
  const Symbol *Base = Offset ? Symbols.symbol(Root) : nullptr;
  if (!Base || Base->Kind > Symbol::Form::Scalar ||
      Assumed.Arrays.contains(Root) || Symbols.workArrayOf(Root))
    return Address;
  return Symbols.member(Root, *Offset, Object);
}

/// An array that the step declares has no storage in a region, so a read at a
/// variable subscript becomes a selection among its elements.
Expr Evaluator::loadLocalArray(Expr Address, Expr Root, Type T, const Node &N) {
  const int64_t Count = Symbols.symbol(Root)->TypeLayout->Size / sizeOf(T);
  if (Count == 0 || Count > MaxChoices)
    refuse(Obstacle::WorkArray, where(N),
           "'" + Symbols.variableOf(Root)->Name +
               "' is a local array whose subscripts are not constant");
  Expr Offset = substitute(Address, Root, ir::integer(0));
  Expr Value = nullptr;
  for (int64_t Bytes = (Count - 1) * sizeOf(T); Bytes >= 0;
       Bytes -= sizeOf(T)) {
    Expr Element = valueOf(Symbols.scalar(Root, Bytes, T), Current.Scalars);
    Value = Value
                ? ir::select(ir::binary(Op::Equal, Offset, ir::integer(Bytes)),
                             Element, Value)
                : Element;
  }
  return Value;
}

/// The value at the address, if it lies in a constant that was declared before
/// the step; or else null.
Expr Evaluator::constantAt(Expr Address, Type T) {
  const auto [Root, Offset] = Symbols.rooted(Address);
  const Variable *Var = Offset && !Symbols.symbol(Root, Symbol::Form::Scalar)
                            ? Symbols.variableOf(Root)
                            : nullptr;
  if (!Var || !Var->Constant || Locals.contains(Var))
    return nullptr;
  if (Var->TypeLayout->Kind == Layout::Form::Scalar)
    return Offset == 0 && T == Var->TypeLayout->Scalar ? run(*Var->Constant)
                                                       : nullptr;
  if (!Constants.contains(Var)) {
    Assumptions Sizes;
    Sizes.Constant = Assumed.Constant;
    Evaluator Initialiser(Sizes, Symbols);
    Initialiser.Nesting.InStatement = true;
    Initialiser.run(*Var->Constant);
    Constants[Var] = Initialiser.Current.Scalars;
  }
  const auto Known = Constants[Var].find(Symbols.scalar(Root, *Offset, T));
  return Known != Constants[Var].end() ? Known->second : nullptr;
}

/// Notes that the step loads or stores a scalar, or loads an array element.
void Evaluator::noteAccess(Expr Accessed, const Node &N) {
  if (!isLocal(Accessed)) {
    if (Accessed->Kind != Op::Lookup)
      Result.Scalars.insert(Accessed);
    if (Current.When.empty() && Result.SideExits.empty())
      (Nesting.Loops.empty() ? Result.Certain : Result.CertainInSweeps)
          .insert(Accessed);
    return;
  }
  // Distinct scalars are assumed not to overlap, so an object that is accessed
  // as two types is refused.
  const Variable *Var = Symbols.variableOf(Accessed);
  const auto [Entry, IsNew] = LocalScalars.insert(
      {{Var, Symbols.outermost(Accessed).second}, Accessed});
  const auto Overlaps = [](const auto &First, const auto &Second) {
    return First.first.first == Second.first.first &&
           First.first.second + sizeOf(First.second->ValueType) >
               Second.first.second;
  };
  if (IsNew ? (Entry != LocalScalars.begin() &&
               Overlaps(*std::prev(Entry), *Entry)) ||
                  (std::next(Entry) != LocalScalars.end() &&
                   Overlaps(*Entry, *std::next(Entry)))
            : Entry->second != Accessed) {
    if (IsNew)
      LocalScalars.erase(Entry);
    refuse(Obstacle::SharedStorage, where(N),
           "'" + Var->Name + "' is accessed as two types");
  }
}

/// Refuses an address within one of the step's own variables, which have no
/// storage in a region.
void Evaluator::requireStorage(Expr Address, const Node &N) {
  if (Expr Root = Symbols.rooted(Address).Root;
      Root && !Symbols.symbol(Root, Symbol::Form::Scalar) &&
      WorkArrayOf.contains(Symbols.variableOf(Root)))
    Indexed.insert(Symbols.variableOf(Root));
  for (Expr Part : ir::nodesOf({Address}))
    if (isLocal(Part) && !Symbols.symbol(Part, Symbol::Form::Scalar))
      refuse(Obstacle::WorkArray, where(N),
             "'" + Symbols.variableOf(Part)->Name +
                 "' is a local array whose subscripts are not constant");
}

Expr Evaluator::load(Expr Address, Type T, const Node &N) {
  if (!Current.Live)
    return zero(T);
  if (isWaivedAccess(Address, {}))
    return standIn(N, T);
  const std::vector<Expr> &Operands = Address->Operands;
  // std::max and its like return a choice between references.
  if (Address->Kind == Op::Select &&
      (scalarAt(Operands[1], T) || scalarAt(Operands[2], T) ||
       Symbols.depends(Operands[0]) & OnRead))
    return ir::select(Operands[0], load(Operands[1], T, N),
                      load(Operands[2], T, N));
  if (const auto Split = splitAddress(Address, Symbols))
    return ir::select(Split->Test, load(Split->IfTrue, T, N),
                      load(Split->IfFalse, T, N));
  const auto [Root, Offset] = Symbols.rooted(Address);
  const Variable *Var = Root && !Symbols.symbol(Root, Symbol::Form::Scalar)
                            ? Symbols.variableOf(Root)
                            : nullptr;
  if (Var && Locals.contains(Var) && !Offset)
    return loadLocalArray(Address, Root, T, N);
  if (Expr Known = constantAt(Address, T))
    return Known;
  if (Expr Scalar = scalarAt(Address, T)) {
    noteAccess(Scalar, N);
    if (Nesting.Operators)
      Loads.push_back({Scalar});
    if (!isLocal(Scalar) && !Current.Scalars.contains(Scalar) &&
        (!Symbols.variableOf(Scalar) ||
         Symbols.variableOf(Scalar)->MayBeAliased))
      StatementReads.push_back({Scalar, Current.When, where(N)});
    Expr Value = valueOf(Scalar, Current.Scalars);
    return Assumed.Constant.contains(Value) ? Assumed.Constant.at(Value)
                                            : Value;
  }
  if (!Root)
    requireStorage(Address, N);
  if (Expr Stored = isInHostArray(Address) ? storedOnHost(Address, T) : nullptr)
    return Stored;
  Expr Read =
      Symbols.read(Address, {Result.Effects.size(),
                             Nesting.Loops.empty() ? -1 : Nesting.Loops.back(),
                             T, where(N)});
  if (isWaivedAccess(Address, Symbols.readInfo(Read).Where))
    return standIn(N, T);
  noteAccess(Read, N);
  if (Nesting.Operators && T != Type::Pointer)
    Loads.push_back({Symbols.baseOf(Address), true});
  if (Nesting.Loops.empty())
    StatementReads.push_back({Read, Current.When, where(N)});
  return Read;
}

Effect &Evaluator::record(Effect::Form Kind, const Node &N) {
  for (const auto &[Scalar, Value] : Current.Scalars)
    if (Value != Scalar && !isLocal(Scalar))
      Result.ChangedBeforeEffects.insert(Scalar);
  Effect &New = Result.Effects.emplace_back();
  New.Kind = Kind;
  New.Loops = Nesting.Loops;
  New.When = Current.When;
  New.By = Nesting.Running;
  New.Where = where(N);
  return New;
}

void Evaluator::store(Expr Address, Expr Value, Type T, const Node &N) {
  if (!Current.Live)
    return;
  if (Expr Scalar = scalarAt(Address, T)) {
    noteAccess(Scalar, N);
    if (Nesting.Operators)
      Stores.push_back({{Scalar}, declarationOf(Scalar)});
    Current.Scalars[Scalar] = Value;
    return;
  }
  if (isWaivedAccess(Address, where(N)))
    return Waived->loseArray(Symbols.baseOf(Address));
  requireStorage(Address, N);
  if (Nesting.Operators)
    Stores.push_back({{Symbols.baseOf(Address), true}, -1});
  if (T == Type::Pointer)
    refuse(Obstacle::MovingPointers, where(N),
           "a table of pointers changes within the step");
  if (isInHostArray(Address))
    return storeOnHost(Address, Value, N);
  Effect &Store = record(Effect::Form::Store, N);
  Store.Address = Address;
  Store.Value = Value;
  if (Waived)
    waiveReductions(Store, N);
}

/// The one type of number that fills an object, if there is one.
static std::optional<Type> soleElement(const Layout &Object) {
  if (Object.Kind == Layout::Form::Array)
    return soleElement(*Object.Inner);
  if (Object.Fields.size() == 1 &&
      Object.Fields[0].TypeLayout->Size == Object.Size)
    return soleElement(*Object.Fields[0].TypeLayout);
  if (Object.Kind == Layout::Form::Scalar && Object.Scalar != Type::Pointer)
    return Object.Scalar;
  return std::nullopt;
}

void Evaluator::addParts(Expr Address, const Layout &Object, const Node &N,
                         std::vector<Part> &Into) {
  if (std::ssize(Into) > MaxObjectScalars)
    refuse(Obstacle::LongStep, where(N),
           "this copies an object of more than " +
               std::to_string(MaxObjectScalars) + " members");
  if (Object.Kind == Layout::Form::Scalar)
    return Into.push_back({Address, Object.Scalar});
  if (Object.Kind == Layout::Form::Other || Object.Size == 0)
    refuse(Obstacle::UnsupportedType, where(N),
           "an object of this type is not modelled");
  for (const Layout::Field &Field : Object.Fields) {
    Expr Inner = ir::plus(Address, Field.Offset);
    addParts(Field.TypeLayout->Kind == Layout::Form::Array
                 ? memberArray(Inner, Field.TypeLayout)
                 : Inner,
             *Field.TypeLayout, N, Into);
  }
  if (Object.Kind != Layout::Form::Array)
    return;
  if (const auto T = soleElement(Object);
      T && N.Children.size() == 2 &&
      Object.Size / sizeOf(*T) > MaxObjectScalars)
    return Into.push_back({Address, *T, Object.Size / sizeOf(*T)});
  for (int64_t Offset = 0; Offset < Object.Size; Offset += Object.Inner->Size)
    addParts(ir::plus(Address, Offset), *Object.Inner, N, Into);
}

/// Copies or swaps a large array, as a sweep over its elements.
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
  Nesting.Loops.pop_back();
}

Expr Evaluator::moveObject(const Node &N) {
  const std::vector<Expr> Objects = operands(N);
  Expr Target = Objects[0];
  if (const auto T = soleElement(*N.TypeLayout);
      T && N.Children.size() == 1 && !N.FillsWithUnknown &&
      N.TypeLayout->Kind == Layout::Form::Array &&
      Symbols.workArrayOf(Target)) {
    clearWorkArray(Target, *T, N.TypeLayout->Size, N);
    return Target;
  }
  std::vector<Part> To, From;
  addParts(Target, *N.TypeLayout, N, To);
  if (N.Children.size() == 1) {
    for (const auto &[Address, T, Count] : To)
      store(Address,
            N.FillsWithUnknown
                ? unknown(T,
                          refusal(Obstacle::CallInEveryStep, where(N),
                                  "the step uses the time or the text that "
                                  "this call gives"),
                          N, Address, Result.IoCalls.size())
                : zero(T),
            T, N);
    return Target;
  }
  addParts(Objects[1], *N.TypeLayout, N, From);
  std::vector<std::tuple<Expr, Expr, Type>> Moves;
  for (size_t Index = 0; Index < To.size(); ++Index) {
    const auto &[Address, T, Count] = To[Index];
    if (Count > 1) {
      moveArray(To[Index], From[Index].Address, N);
      continue;
    }
    Moves.emplace_back(Address, load(From[Index].Address, T, N), T);
    if (N.Kind == Form::Swap)
      Moves.emplace_back(From[Index].Address, load(Address, T, N), T);
  }
  for (const auto &[Address, Value, T] : Moves)
    store(Address, Value, T, N);
  return Target;
}

Expr Evaluator::moveBytes(const Node &N) {
  const bool Copies = N.Kind == Form::MoveBytes;
  const std::vector<Expr> Arguments = operands(N);
  Expr To = Arguments[0], From = Copies ? Arguments[1] : nullptr;
  Expander Expand(Symbols);
  const Polynomial Bytes = Expand.modular(Arguments.back());
  const Polynomial Count = divided(Bytes, sizeOf(N.Type));
  const auto Move = [&](Expr Offset) {
    return Copies ? load(ir::binary(Op::Add, From, Offset), N.Type, N)
                  : zero(N.Type);
  };
  if (const auto Few = Count.constant();
      Few && *Few * sizeOf(N.Type) == Bytes &&
      *Few <= (isLocal(Symbols.rooted(To).Root ? Symbols.rooted(To).Root : To)
                   ? MaxObjectScalars
                   : Assumed.Unroll.Outer)) {
    std::vector<Expr> Values;
    Values.reserve(std::max<int64_t>(*Few, 0));
    for (int64_t Index = 0; Index < *Few; ++Index)
      Values.push_back(Move(ir::integer(Index * sizeOf(N.Type))));
    for (int64_t Index = 0; Index < *Few; ++Index)
      store(ir::plus(To, Index * sizeOf(N.Type)), Values[Index], N.Type, N);
    return To;
  }
  Sweep &Bulk = Result.Sweeps[openSweep(N)];
  Bulk.Lo = ir::integer(0);
  Bulk.Hi = Count.expr();
  Bulk.IsBulk = true;
  Expand.Checks.push_back(Count * sizeOf(N.Type) - Bytes);
  for (const Polynomial &Check : Expand.Checks)
    Bulk.Checks.push_back(Check.expr());
  Expr Offset =
      ir::binary(Op::Multiply, Bulk.Counter, ir::integer(sizeOf(N.Type)));
  store(ir::binary(Op::Add, To, Offset), Move(Offset), N.Type, N);
  Nesting.Loops.pop_back();
  return To;
}

} // namespace stencilc::frontend
