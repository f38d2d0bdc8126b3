#include "frontend/model/RegionBuilder.h"

#include "frontend/eval/Names.h"

#include "stencilc/work_array.h"
#include "llvm/Support/SaveAndRestore.h"

#include <algorithm>
#include <utility>

namespace stencilc::frontend {

using Form = Symbol::Form;

RegionBuilder::RegionBuilder(const Trace &Step, Recurrences &Evolution,
                             SymbolTable &Symbols, Worklist &Work)
    : Step(Step), Evolution(Evolution), Symbols(Symbols), Work(Work),
      UniformValues(
          [this](Expr E, Rewriter &Self) { return translate(E, Self); }) {}

Expr RegionBuilder::uniform(Expr E) {
  // The result is remembered for other stages, so its guards have no premise.
  const llvm::SaveAndRestore<Expr> Unconditional(Premise, nullptr);
  const PathCondition Switches = Work.Switches;
  Expr Translated = UniformValues(E);
  Work.Switches = Switches;
  return Translated;
}

static Expr asPointer(Expr Address) {
  const bool WasPointer = Address->Kind == Op::Convert &&
                          Address->Operands[0]->ValueType == Type::Pointer;
  return WasPointer ? Address->Operands[0]
                    : ir::convert(Address, Type::Pointer);
}

Expr RegionBuilder::pointer(const Polynomial &Address) {
  for (Expr Atom : Address.atoms())
    if (Symbols.isPointer(Atom) && Address.coefficient(Atom) == 1)
      return ir::binary(Op::Add, asPointer(uniform(Atom)),
                        index(Address - Polynomial::of(Atom)));
  return asPointer(index(Address));
}

Expr RegionBuilder::fromParameters(Expr E) {
  if (Symbols.depends(E) & ~OnScalar)
    return nullptr;
  MayLoad = false;
  Expr Result = Rewriter(
      [&](Expr Part, Rewriter &Self) { return translate(Part, Self); })(E);
  MayLoad = true;
  return Result;
}

Expr RegionBuilder::parameter(Expr Symbol) {
  const Type T = Symbols.symbol(Symbol)->ValueType;
  const size_t Number =
      std::ranges::find(Parameters, Symbol) - Parameters.begin();
  if (Number == Parameters.size()) {
    Parameters.push_back(Symbol);
    Region.Parameters.push_back({nameOf(Symbols, Symbol), T});
  }
  return ir::convert(ir::parameter(Number, T), asArithmetic(T));
}

/// Makes a buffer of one element, which the region loads after its guards have
/// passed.
Expr RegionBuilder::scalarInMemory(Expr Symbol, Expr Address, Type T) {
  Expander Expand(Symbols);
  const ir::Buffer InMemory{nameOf(Symbols, Symbol), T,
                            pointer(Expand.modular(Address))};
  for (const Polynomial &Check : Expand.Checks)
    require(Check);
  Region.Buffers.push_back(InMemory);
  Loaded.insert(Symbol);
  return ir::convert(ir::load({static_cast<int>(Region.Buffers.size() - 1)}, T),
                     asArithmetic(T));
}

Expr RegionBuilder::carry(Expr Scalar, Expr Initial) {
  const auto [Entry, IsNew] = Carried.insert({Scalar, Region.Carried.size()});
  const int Number = Entry->second;
  if (IsNew) {
    const std::string Name = nameOf(Symbols, Scalar);
    if (Symbols.isPointer(Scalar))
      refuse(Obstacle::MovingPointers, Where,
             "the pointer '" + Name +
                 "' is neither swapped in a fixed cycle nor advanced by a "
                 "constant in each step");
    Region.Carried.push_back({Name, Scalar->ValueType, uniform(Initial)});
    Expr Next = uniform(Evolution.resolve(Step.Next.at(Scalar)));
    Region.Carried[Number].Next = Next;
  }
  return ir::carried(Number, Scalar->ValueType);
}

/// Successive sweeps that accumulate into one scalar make one reduction.
Expr RegionBuilder::reduction(Expr Result) {
  const int Last = *reductionIdOf(Result);
  if (ReductionNumbers.contains(Last) &&
      ReductionNumbers[Last].second == Result)
    return ir::reduced(ReductionNumbers[Last].first, Result->ValueType);
  const int Number = Region.Reductions.size();
  const SweepReduction &Outer = Step.Reductions[Last];
  ir::Reduction Added{Outer.Name.empty() ? "a flag" : Outer.Name,
                      Result->ValueType, Outer.Kind};
  Added.AnyOrder = true;
  bool SkipsNaN = false;
  Expr Initial = Result;
  for (; reductionIdOf(Initial) &&
         Step.Reductions[*reductionIdOf(Initial)].Kind == Outer.Kind;
       Initial = Initial->Operands[1]) {
    const SweepReduction &Each = Step.Reductions[*reductionIdOf(Initial)];
    if (Each.IsAbsorbed ||
        !ReductionNumbers.insert({*reductionIdOf(Initial), {Number, Result}})
             .second)
      break;
    Added.NeedsOrderedValues |= Each.OrderMatters;
    Added.Regrouped |= Each.Regrouped;
    SkipsNaN |= Each.SkipsNaN;
    Added.AnyOrder &=
        std::ranges::all_of(Step.Effects, [&](const Effect &Term) {
          return Term.ReductionId != reductionIdOf(Initial) ||
                 Term.By == Threads::Divided;
        });
  }
  if (Symbols.depends(Initial) & OnCounters)
    refuse(Obstacle::UnfinishedReduction, Where,
           "'" + Added.Name + "' is used before it is complete");
  if (const unsigned Bits = Symbols.depends(Initial);
      Bits & (OnRead | OnReduction))
    refuse(Obstacle::ReductionStart, Where,
           "the reduction '" + Added.Name + "' starts from " +
               (Bits & OnRead ? "an element of an array"
                              : "the result of another"));
  Region.Reductions.emplace_back();
  Added.Initial = uniform(Initial);
  Added.NeedsOrderedValues |=
      SkipsNaN &&
      (Initial->Kind != Op::Real || Initial->RealValue != Initial->RealValue);
  Region.Reductions[Number] = Added;
  return ir::reduced(Number, Added.ValueType);
}

/// A scalar's read of a grid element becomes a sum with that one term, so that
/// it is taken at the right moment of the step.
Expr RegionBuilder::sample(Expr Read) {
  if (Symbols.isPointer(Read))
    refuse(Obstacle::Subscript, Symbols.readInfo(Read).Where,
           "a row's pointer is kept after the sweep");
  const auto [Entry, IsNew] = Sampled.insert({Read, Region.Reductions.size()});
  if (IsNew)
    Region.Reductions.push_back({nameOf(Symbols, Read), Read->ValueType,
                                 ir::Reduction::Operator::Sum,
                                 neutralOfSum(Read->ValueType)});
  Work.Samples.insert(Read);
  return ir::reduced(Entry->second, Read->ValueType);
}

std::optional<int> RegionBuilder::reductionOf(int ReductionId) const {
  if (!ReductionNumbers.contains(ReductionId))
    return std::nullopt;
  return ReductionNumbers.at(ReductionId).first;
}

std::optional<int> RegionBuilder::reductionOf(Expr Sample) const {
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

Expr RegionBuilder::translate(Expr E, Rewriter &Self) {
  const std::vector<Expr> &Operands = E->Operands;
  if (E->Kind == Op::Convert && Operands[0]->Kind == Op::Exactly &&
      E->ValueType == Type::I64)
    return Self(Operands[0]->Operands[0]);
  if (E->Kind == Op::Exactly)
    return ir::convert(Self(Operands[0]), E->ValueType);
  if (E->Kind == Op::Assuming) {
    require(Expander(Symbols).modular(Operands[0]), {}, "empty");
    return Self(Operands[1]);
  }
  if (reductionIdOf(E))
    return reduction(E);
  if (E->Kind == Op::Lookup)
    return Evolution.isWritten(Operands[0]) ? sample(E) : LoadTable(E);
  const Symbol *S = Symbols.symbol(E);
  if (!S)
    return nullptr;
  switch (S->Kind) {
  case Form::Scalar: {
    // An array's element may be out of bounds in a run where the loop would not
    // read it, so it is loaded after the guards and not at the call site. The
    // exception is an integer that may not exist, since the guards themselves
    // may need it.
    const AccessPath Path = pathOf(Symbols, E);
    if (!MayLoad || Symbols.isPointer(E) || Step.Next.contains(E) ||
        (Path.TypeLayout && !Path.Suffix.ends_with("]")) ||
        (!isReal(E->ValueType) && !Evolution.isCertain(E)) ||
        (Symbols.symbol(S->Root, Form::Scalar) && Symbols.variableOf(S->Root) &&
         Symbols.variableOf(S->Root)->IsReference))
      return parameter(E);
    return scalarInMemory(
        E, ir::binary(Op::Add, S->Root, ir::integer(S->Offset)), S->ValueType);
  }
  case Form::Address:
    if (const int Number = Symbols.workArrayOf(E))
      return ir::integer(stencilc_work_array_address(Number));
    return parameter(E);
  case Form::Member:
    return parameter(E);
  case Form::InvariantLoad:
    LoadsOnEntry |=
        !isReal(E->ValueType) && !Evolution.isCertain(E) && !isSafe(S->Root);
    if (isReal(E->ValueType) || Evolution.isCertain(E) || !isSafe(S->Root))
      return scalarInMemory(E, S->Root, S->ValueType);
    if (std::ranges::count(Parameters, E) == 0)
      Region.AddressTaken.push_back(
          {asPointer(uniform(S->Root)), sizeOf(S->ValueType)});
    return parameter(E);
  case Form::Carried:
    Work.Carried.insert(S->Root);
    return carry(S->Root, S->Root);
  case Form::Input:
    if (!Inputs.contains(E))
      refuse(Obstacle::CallInEveryStep, Where,
             "'" + S->Origin->Name + "' may have side effects");
    return Inputs.at(E);
  case Form::Unknown:
    refuse(S->Why);
  default:
    refuse(Obstacle::Subscript, Where,
           "a loop counter is used outside its sweep");
  }
}

Expr RegionBuilder::assume(Expr Enabled, const PathCondition &Switches) {
  Work.Switches = Switches;
  Premise = nullptr;
  PathCondition Tests;
  for (Expr Test : Enabled ? conjunctsOf(Enabled) : PathCondition()) {
    Expr &Known = PremiseTests[Test];
    Known = Known ? Known : fromParameters(Test);
    Known = Known ? Known : uniform(Test);
    if (std::ranges::count(Tests, Known) == 0)
      Tests.push_back(Known);
  }
  return Premise = allOf(Tests);
}

/// The invariant integers that the expressions divide by.
static std::vector<Expr> divisorsIn(const std::vector<Expr> &Roots) {
  std::vector<Expr> Divisors;
  for (Expr Part : ir::nodesOf(Roots)) {
    if ((Part->Kind != Op::Divide && Part->Kind != Op::Remainder) ||
        !isInteger(Part->ValueType))
      continue;
    if (Expr By = Part->Operands[1]; !ir::constantOf(By) && !By->Variation &&
                                     std::ranges::count(Divisors, By) == 0)
      Divisors.push_back(By);
  }
  return Divisors;
}

static Expr isNotZero(Expr Value) {
  return ir::binary(Op::NotEqual, Value, zero(Value->ValueType));
}

/// The test that `Holds` follows from the premise. It adds the guards of the
/// divisors, which have that premise too.
Expr RegionBuilder::underPremise(Expr Holds) {
  if (!Premise)
    return Holds;
  const auto Implied = [&](Expr Test) {
    return ir::either(negation(Premise), Test);
  };
  for (Expr By : divisorsIn({Holds}))
    if (Conditional.insert(Implied(isNotZero(By))).second)
      Region.Guards.push_back({Implied(isNotZero(By)), "divisor"});
  return *Conditional.insert(Implied(Holds)).first;
}

void RegionBuilder::guard(Expr Holds, const char *Reason) {
  Expr Test = underPremise(uniform(Holds));
  if (ir::constantOf(Test).value_or(0) == 0 &&
      std::ranges::count(Region.Guards, Test, &ir::Guard::Holds) == 0)
    Region.Guards.push_back({Test, Reason});
}

void RegionBuilder::require(const Polynomial &Check, const Box &Over,
                            const char *Reason) {
  const auto Fail = [&] {
    refuse(Obstacle::Subscript, Where, "this index arithmetic may wrap round");
  };
  for (Expr Atom : Check.atoms()) {
    const unsigned Bits = Symbols.depends(Atom) & Varying;
    if (!Bits)
      continue;
    if (Check.coefficient(Atom).coefficient(Atom) != 0)
      Fail();
    if (Atom == ir::step() || Over.contains(Atom))
      continue;
    Symbols.requireKnown(Atom);
    // Any other atom is replaced by each of its extremes.
    Expander Expand(Symbols);
    std::vector<Polynomial> Values;
    Expr Bare = Atom->Kind == Op::Convert ? Atom->Operands[0] : Atom;
    if (const auto Remainder = residueOf(Atom)) {
      Values = {0, Remainder->Modulus - 1};
      if (Remainder->MayBeNegative)
        Expand.Checks.push_back(Expand.exact(Remainder->Dividend));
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
      require(Check.with(Atom, Value), Over, Reason);
    for (const Polynomial &Further : Expand.Checks)
      require(Further, Over, Reason);
    return;
  }
  if (depends(Symbols, Check) & OnCounters) {
    for (const Polynomial &Corner : atCorners(Check, Over))
      require(Corner, Over, Reason);
    return;
  }
  const int64_t Constant = Check.constantTerm();
  if (Check.constant() && Constant < 0)
    Fail();
  if (Check.constant() ||
      (Constant >= 0 && (Check - Constant) == Polynomial::of(ir::step())))
    return;
  Expr Sum = index(Check - Constant);
  Expr Test =
      underPremise(ir::binary(Op::GreaterEqual, Sum, ir::integer(-Constant)));
  const auto [Entry, IsNew] =
      Bounded.insert({{Premise, Sum}, {Region.Guards.size(), Constant}});
  auto &[Number, Least] = Entry->second;
  if (IsNew)
    Region.Guards.emplace_back();
  if (Constant <= Least)
    Region.Guards[Number].Holds = Test;
  Region.Guards[Number].Reason = Reason;
  Least = std::min(Least, Constant);
}

bool RegionBuilder::isGuarded(Expr Scalar) const {
  return Loaded.contains(Scalar) || Step.Next.contains(Scalar) ||
         std::ranges::count(Parameters, Scalar) > 0;
}

/// Whether a scalar could alias a buffer's element or another scalar, where one
/// of the two is written.
bool RegionBuilder::mayBeAliased(Expr Scalar) const {
  const Variable *Var = Symbols.variableOf(Scalar);
  if (Var && !Var->MayBeAliased)
    return false;
  const bool Written = Step.changes(Scalar);
  const auto Meets = [&](Type T) {
    return sizeOf(T) == 1 || sizeOf(Scalar->ValueType) == 1 ||
           (sizeOf(T) == sizeOf(Scalar->ValueType) &&
            isReal(T) == isReal(Scalar->ValueType));
  };
  if (!Var || pathOf(Symbols, Scalar).Suffix.ends_with("]") ||
      std::ranges::any_of(Region.HostRanges, &ir::HostRange::Written))
    return true;
  for (int Number = 0; Number < std::ssize(Region.Buffers); ++Number)
    if (const ir::Buffer &B = Region.Buffers[Number];
        Written ? B.Stride == decltype(B.Stride){} ||
                      (!Symbols.isPointer(Scalar) && Meets(B.Element))
                : !Symbols.isPointer(Scalar) && Meets(B.Element) &&
                      ir::isWritten(Region, Number))
      return true;
  const auto IsIndirect = [&](Expr Other) {
    return !Symbols.variableOf(Other) && (Written || Step.changes(Other));
  };
  return std::ranges::any_of(Step.Scalars, IsIndirect) ||
         std::ranges::any_of(Parameters, IsIndirect);
}

/// Evaluation assumed that scalars overlap neither each other nor the arrays.
/// This lists those that a pointer could reach, so that the runtime checks
/// their addresses.
void RegionBuilder::listAddressTaken(const std::vector<Expr> &Premises) {
  const std::vector<Expr> Tested = ir::nodesOf(Premises);
  const auto MustBeListed = [&](Expr Scalar) {
    return mayBeAliased(Scalar) &&
           (Step.changes(Scalar) || std::ranges::count(Tested, Scalar) > 0 ||
            std::ranges::count(Parameters, Scalar) > 0);
  };
  const auto AddressOf = [&](Expr Scalar) {
    const auto [Root, Offset] = Symbols.outermost(Scalar);
    return pointer(Polynomial::of(Root) + Offset);
  };
  // Taking a scalar's address may add a pointer to the parameters, which is a
  // scalar too.
  ExprSet Scalars = Step.Scalars;
  for (size_t Known = SIZE_MAX;
       std::exchange(Known, Parameters.size()) != Parameters.size();) {
    for (Expr Symbol : Parameters)
      if (Symbols.symbol(Symbol, Form::Scalar))
        Scalars.insert(Symbol);
    for (Expr Scalar : Scalars)
      if (MustBeListed(Scalar))
        AddressOf(Scalar);
  }
  std::map<std::pair<unsigned, int64_t>, Expr> ByLocation;
  for (Expr Scalar : Scalars) {
    const auto [Root, Offset] = Symbols.outermost(Scalar);
    if (!ByLocation.insert({{Root->Id, Offset}, Scalar}).second)
      refuse(Obstacle::SharedStorage, Where,
             "'" + nameOf(Symbols, Scalar) + "' is accessed as two types");
  }
  std::pair<unsigned, int64_t> End, ListedEnd;
  for (const auto &[Location, Scalar] : ByLocation) {
    if (Location < End)
      refuse(Obstacle::SharedStorage, Where,
             "'" + nameOf(Symbols, Scalar) + "' is accessed as two types");
    const int Bytes = sizeOf(Scalar->ValueType);
    End = {Location.first, Location.second + Bytes};
    const bool Written = Step.changes(Scalar);
    if (!MustBeListed(Scalar))
      continue;
    if (Location == ListedEnd && !Region.AddressTaken.empty() &&
        Region.AddressTaken.back().Written == Written)
      Region.AddressTaken.back().Bytes += Bytes;
    else
      Region.AddressTaken.push_back({AddressOf(Scalar), Bytes, Written});
    ListedEnd = End;
  }
}

/// Guards and addresses are evaluated on entry, though the loop may divide only
/// after a test of its own. So guards that their divisors are not zero come
/// first.
void RegionBuilder::guardDivisors() {
  std::vector<Expr> OnEntry;
  OnEntry.reserve(Region.Guards.size());
  for (const ir::Guard &Each : Region.Guards)
    if (!Conditional.contains(Each.Holds))
      OnEntry.push_back(Each.Holds);
  for (const ir::Buffer &B : Region.Buffers) {
    OnEntry.insert(OnEntry.end(), {B.Base, B.RowOffset, B.StepStride,
                                   B.ItemStride, B.LookupBytes});
    OnEntry.insert(OnEntry.end(), B.Stride.begin(), B.Stride.end());
  }
  for (const ir::AddressTakenScalar &Each : Region.AddressTaken)
    OnEntry.push_back(Each.Address);
  for (const ir::HostRead &Each : Region.HostReads)
    OnEntry.push_back(Each.Address);
  auto Next = Region.Guards.begin();
  for (Expr By : divisorsIn(OnEntry))
    Next = 1 + Region.Guards.insert(Next, {isNotZero(By), "divisor"});
}

void RegionBuilder::finish(const std::vector<Expr> &Premises) {
  assume(nullptr);
  for (const ir::Stage &Each : Region.Stages)
    if (Each.Enabled && LoadsOnEntry)
      Region.Guards.insert(Region.Guards.begin(), {Each.Enabled, "empty"});
  for (const Polynomial &Check : std::vector(Evolution.Checks))
    require(Check, {}, "rotation");
  for (const ir::Guard &Each : std::vector(Evolution.Guards))
    guard(Each.Holds, Each.Reason.c_str());
  listAddressTaken(Premises);
  guardDivisors();
}

} // namespace stencilc::frontend
